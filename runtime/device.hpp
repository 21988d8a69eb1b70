// A simulated GPU as its host sees it: load, allocate, copy, launch. `heddle run` and the CUDA
// runtime are both thin layers over this class.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "arch/lowering/module.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/grid.hpp"
#include "runtime/launch_result.hpp"
#include "support/config.hpp"

namespace heddle {

class OutsideMemory;

struct Progress {
  const Launch& launch;
  Cycle cycles;  ///< Of this launch; 0 if it is untimed.
  uint64_t blocks_done;
};

struct DeviceOptions {
  unsigned address_bits = 64;  ///< 32 keeps every allocation below 4 GiB.
  /// A limit on the cycles of all launches together, or 0. Untimed launches count one cycle for
  /// each warp instruction.
  Cycle max_cycles = 0;
  const std::atomic<bool>* interrupt = nullptr;      ///< Once it is true, a launch ends early.
  std::function<void(const Progress&)> on_progress;  ///< Called many times a second.
  /// Receives the output of device printf, which otherwise goes to standard output.
  std::function<void(std::string_view)> print;
  /// Makes the device a guest in the SystemC simulation under construction; see
  /// modules/gpu/gpu.hpp.
  OutsideMemory* outside_memory = nullptr;
  unsigned threads = 1;            ///< Of the host.
  bool always_share_work = false;  ///< See HostThreads.
};

enum class Timing : uint8_t { timed, functional };

/// One thread at a time may use a device.
class Device {
 public:
  /// Throws an InputError if the config breaks a rule.
  explicit Device(const Config& config, DeviceOptions options = {});
  ~Device();

  const Config& config() const;
  GlobalMemory& memory();

  /// The module lives as long as the device.
  Module& load(std::vector<PtxSource> sources);

  /// The range must lie in one allocation. Unlike writing through memory(), this also leaves the
  /// caches as a host copy would.
  void write(Address to, std::span<const std::byte> from);
  void read(Address from, std::span<std::byte> to);
  /// Tells the caches of a range that the host has filled through memory().
  void note_host_write(Address address, uint64_t bytes);

  /// The observer must outlive the launches that it watches.
  void observe(Observer& observer);
  void forget(const Observer* observer);

  /// Throws an InputError that says why, if the launch cannot run on this machine.
  Occupancy check(const Launch& launch) const;
  /// Runs to the end. After a fault the next launch starts on a machine with cold caches.
  LaunchResult launch(Launch launch, Timing timing = Timing::timed);

  /// The cycles of all launches so far.
  Cycle cycles() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace heddle
