// How many blocks of a kernel fit on one SM, and what stops the next one.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/config.hpp"

namespace heddle {

extern const IntegerParameter kMaxBlocksPerSm;
extern const IntegerParameter kRegistersPerSm;
extern const IntegerParameter kMaxThreadsPerBlock;
extern const IntegerParameter kMaxRegistersPerThread;

/// What one block needs.
struct BlockDemand {
  uint64_t threads = 0;
  unsigned registers_per_thread = 0;
  uint64_t shared_bytes = 0;
};

struct Occupancy {
  enum class Limiter : uint8_t { threads, blocks, registers, shared_memory };

  BlockDemand demand;
  unsigned blocks_per_sm = 0;  ///< 0 if a block does not fit at all.
  unsigned warps_per_sm = 0;
  uint64_t shared_bytes_per_sm = 0;
  double fraction = 0;  ///< Of the SM's thread capacity.
  Limiter limiter = Limiter::threads;
};

std::string_view name(Occupancy::Limiter limiter);

Occupancy compute_occupancy(const Config& config, const BlockDemand& demand);

}  // namespace heddle
