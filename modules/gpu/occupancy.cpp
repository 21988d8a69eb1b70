#include "modules/gpu/occupancy.hpp"

#include <algorithm>
#include <array>

#include "arch/state/widths.hpp"
#include "modules/messages/machine.hpp"
#include "support/bits.hpp"

namespace heddle {

const IntegerParameter kMaxBlocksPerSm{
    "sm.max_blocks", 32, {1, 1024}, "blocks", "Blocks resident on one SM"};
const IntegerParameter kRegistersPerSm{
    "sm.registers",
    65536,
    {1, 1 << 24},
    "registers",
    "32-bit registers per SM, split evenly among its schedulers"};
const IntegerParameter kMaxThreadsPerBlock{"gpu.max_threads_per_block",
                                           1024,
                                           {1, 16384},
                                           "threads",
                                           "The largest block that may be launched"};
const IntegerParameter kMaxRegistersPerThread{
    "gpu.max_registers_per_thread",
    255,
    {1, 65536},
    "registers",
    "The most registers that a thread is charged for. A compiler would spill the rest; that "
    "traffic is not modelled"};

namespace {

const IntegerParameter kRegisterGranularity{
    "sm.register_granularity",
    8,
    {1, 256},
    "registers",
    "A thread's registers are rounded up to a multiple of this"};
const IntegerParameter kSharedGranularity{
    "sm.shared_memory_granularity",
    256,
    {1, 65536},
    "bytes",
    "A block's shared memory is rounded up to a multiple of this"};

}  // namespace

std::string_view name(Occupancy::Limiter limiter) {
  static constexpr std::array kNames = {"threads", "blocks", "registers", "shared_memory"};
  return kNames.at(static_cast<size_t>(limiter));
}

Occupancy compute_occupancy(const Config& config, const BlockDemand& demand) {
  const uint64_t width = config[kWarpWidth];
  const uint64_t schedulers = config[kSchedulersPerSm];
  const uint64_t warps = ceil_div(std::max<uint64_t>(demand.threads, 1), width);
  const uint64_t warp_slots = ceil_div(config[kMaxThreadsPerSm], width);
  const uint64_t registers_per_warp =
      width * round_up(std::max(demand.registers_per_thread, 1U), config[kRegisterGranularity]);
  const uint64_t shared = round_up(demand.shared_bytes, config[kSharedGranularity]);

  // In the order of Limiter. A warp's registers all lie in its own scheduler's file.
  const std::array<uint64_t, 4> limits = {
      warp_slots / warps, config[kMaxBlocksPerSm],
      config[kRegistersPerSm] / schedulers / registers_per_warp * schedulers / warps,
      shared == 0 ? UINT64_MAX : config[kSharedBytesPerSm] / shared};
  const auto* tightest = std::min_element(limits.begin(), limits.end());
  const uint64_t blocks = *tightest;
  return {.demand = demand,
          .blocks_per_sm = static_cast<unsigned>(blocks),
          .warps_per_sm = static_cast<unsigned>(blocks * warps),
          .shared_bytes_per_sm = blocks * shared,
          .fraction = static_cast<double>(blocks * warps) / static_cast<double>(warp_slots),
          .limiter = static_cast<Occupancy::Limiter>(tightest - limits.begin())};
}

}  // namespace heddle
