// How a device is to run its launches, apart from the machine that it simulates.
#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "arch/state/grid.hpp"

namespace heddle {

class EarlyGpu;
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
  EarlyGpu* early_gpu = nullptr;  ///< Of the same config.
  /// Untimed launches leave the caches as timed ones would. Where none is timed, that is wasted.
  bool warms_caches = true;
  unsigned threads = 1;            ///< Of the host.
  bool always_share_work = false;  ///< See HostThreads.
};

enum class Timing : uint8_t {
  timed,
  functional,
  sampled,  ///< Timed as far as an estimate needs.
};

}  // namespace heddle
