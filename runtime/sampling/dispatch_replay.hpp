// When a launch would end, given how long its blocks are and how they share an SM.
//
// Blocks go round the SMs while there is room, and then each to the SM that first has some. Between
// those events every block advances at a steady pace.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace heddle {

/// paces[n - 1][k] is what the k-th oldest of n blocks on an SM does in a cycle. An SM holds as
/// many blocks as there are rows. A pace may be 0, but not a whole row.
using Paces = std::vector<std::vector<double>>;

struct Replay {
  double cycles = 0;
  // Summed over the SMs.
  double busy_cycles = 0;
  double block_cycles = 0;
};

Replay replay_dispatch(std::span<const uint64_t> lengths, const Paces& paces, uint64_t sms);

}  // namespace heddle
