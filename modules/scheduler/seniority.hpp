// The order in which the warps of a scheduler's streams arrived.
#pragma once

#include <algorithm>
#include <heddle/arena.hpp>
#include <heddle/bits.hpp>
#include <span>

namespace heddle {

class Seniority {
 public:
  explicit Seniority(unsigned streams) : arrivals_(streams), elders_(streams <= 64 ? streams : 0) {}

  /// A warp arrives, with so many streams from `first` on.
  void add(unsigned first, unsigned count) {
    std::fill_n(&arrivals_[first], count, warps_++);
    if (elders_.empty()) return;
    const uint64_t others = ~(low_bits(count) << first);
    std::fill_n(&elders_[first], count, others);
    for (uint64_t& elders : elders_) elders &= others;
  }

  bool has_seen_any() const { return warps_ != 0; }
  // As ReadyWarps takes them. They stay where they are.
  std::span<const uint64_t> arrivals() const { return arrivals_; }
  const uint64_t* elders() const { return elders_.empty() ? nullptr : elders_.data(); }

 private:
  ArenaVector<uint64_t> arrivals_;
  ArenaVector<uint64_t> elders_;
  uint64_t warps_ = 0;
};

}  // namespace heddle
