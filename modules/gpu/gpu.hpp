// The timed GPU. Caches keep their state from launch to launch.
//
// It has a SystemC simulation of its own, unless it is given an outside memory. It is then a guest
// in the simulation under construction, and advance_to() waits in the SC_THREAD that calls it.
#pragma once

#include <memory>

#include "arch/execution/kernel_run.hpp"
#include "modules/gpu/occupancy.hpp"
#include "modules/gpu/timeline.hpp"
#include "support/statistics.hpp"

namespace heddle {

class OutsideMemory;
struct Grid;

extern const RealParameter kCoreClockMhz;

class Gpu final : public KernelRun {
 public:
  explicit Gpu(const Config& config, OutsideMemory* outside = nullptr);
  ~Gpu() override;

  /// `clock` is what the device's clock reads as the launch begins. The GPU can take another launch
  /// only if this one finishes.
  void begin_launch(Grid& grid, const Occupancy& occupancy, Cycle clock);
  Statistics end_launch();

  State advance_to(Cycle time) override;
  Cycle elapsed() const override;
  uint64_t blocks_done() const override;
  std::vector<const RunningBlock*> resident_blocks() const override;
  std::vector<GridShare*> shares() override;
  std::vector<Address> unsettled_words() override;

  /// Of the last launch.
  Timeline take_timeline();

  void host_wrote(Address address, uint64_t bytes);

 private:
  struct Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace heddle
