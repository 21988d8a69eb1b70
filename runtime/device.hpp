// A simulated GPU as its host sees it: load, allocate, copy, launch. `heddle run` and the CUDA
// runtime are both thin layers over this class.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "arch/lowering/module.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/grid.hpp"
#include "runtime/device_options.hpp"
#include "runtime/launch_result.hpp"
#include "support/config.hpp"

namespace heddle {

class Launcher;

/// One thread at a time may use a device.
class Device {
 public:
  /// Throws an InputError if the config breaks a rule.
  explicit Device(const Config& config, DeviceOptions options = {});
  ~Device();

  const Config& config() const;
  GlobalMemory& memory();

  /// The module lives until it is unloaded, or as long as the device.
  Module& load(std::vector<PtxSource> sources);
  /// Its variables stay in memory, and its programs with whoever holds them.
  void unload(const Module& module);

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
  /// The kernel that `caller` names by this address, or null.
  std::shared_ptr<const Program> kernel_at(const Program& caller, Address address);

  /// Runs to the end, on a device that has no other launch.
  LaunchResult launch(Launch launch, Timing timing = Timing::timed);

  /// For launches that may overlap.
  Launcher& launcher();

  /// The cycles in which a timed launch has been running.
  Cycle cycles() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace heddle
