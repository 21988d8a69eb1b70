// The timed GPU, in a SystemC simulation of its own. Caches keep their state from launch to launch.
#pragma once

#include <memory>

#include "arch/execution/kernel_run.hpp"
#include "modules/gpu/occupancy.hpp"
#include "modules/gpu/timeline.hpp"
#include "support/statistics.hpp"

namespace heddle {

struct Grid;

extern const RealParameter kCoreClockMhz;

class Gpu final : public KernelRun {
 public:
  /// `config` must outlive the GPU.
  explicit Gpu(const Config& config);
  ~Gpu() override;

  /// `clock` is what the device's clock reads as the launch begins. The GPU can take another launch
  /// only if this one finishes.
  void begin_launch(Grid& grid, const Occupancy& occupancy, Cycle clock);
  Statistics end_launch();

  State advance_to(Cycle time) override;
  Cycle elapsed() const override;
  uint64_t blocks_done() const override;
  std::vector<const RunningBlock*> resident_blocks() const override;

  /// Of the last launch.
  Timeline take_timeline();

  void host_wrote(Address address, uint64_t bytes);

 private:
  struct Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace heddle
