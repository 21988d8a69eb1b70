// Which values decide what a block does: the backward slice, over the operations that it ran, of
// its branches, addresses and exchanges. A trip counter that is only counted is not among them.
#pragma once

#include <heddle/lane_mask.hpp>
#include <span>
#include <unordered_set>
#include <vector>

#include "arch/program/program.hpp"

namespace heddle::watchdog {

/// A word that is private to a thread: one of its rows, or after them a word of its local memory.
using Cell = uint32_t;

/// Words of global and shared memory, by address. Shared ones lie below every allocation.
using Words = std::unordered_set<Address>;

/// Some lanes of one warp computed some cells from others.
struct Dependence {
  unsigned warp = 0;
  LaneMask lanes;
  std::vector<Cell> reads{};
  std::vector<Cell> writes{};
  bool is_decisive = false;  ///< The reads matter whatever becomes of the writes.
  const Operation* operation = nullptr;
  std::vector<Address> loaded{};  ///< Words that went into the writes.
  std::vector<Address> stored{};  ///< Words that the reads went into.
};

class Slice {
 public:
  /// `changed` are the words whose value the block has changed. A store to any other word must go
  /// on storing the same, so its value matters.
  Slice(size_t warps, const Words& changed) : cells_(warps), changed_(&changed) {}

  /// Takes the slice back from the end of `history` to its start.
  void walk_back(std::span<const Dependence> history);
  /// The same for a history that repeats for ever. What matters is then the same at both ends.
  void close_over(std::span<const Dependence> cycle);

  /// By cell, the lanes in which it matters.
  std::span<const LaneMask> cells(unsigned warp) const { return cells_[warp]; }
  /// The loads whose values matter, the latest first. One may be there several times.
  const std::vector<const Dependence*>& loads() const { return loads_; }

 private:
  LaneMask& lanes_of(unsigned warp, Cell cell);

  std::vector<std::vector<LaneMask>> cells_;
  const Words* changed_;
  std::vector<const Dependence*> loads_;
};

}  // namespace heddle::watchdog
