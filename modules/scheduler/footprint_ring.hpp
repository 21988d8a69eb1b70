// Where the footprints of one pipe's operations stay between issue and their unit. There is one for
// each operand collector, since no more operations can be on that way.
#pragma once

#include <heddle/arena.hpp>

#include "arch/state/footprint.hpp"

namespace heddle {

class FootprintRing {
 public:
  explicit FootprintRing(unsigned collectors) : size_(collectors) {}

  /// For the next operation. They are made on first use, since most SMs of a small run stay idle.
  Footprint* next() {
    if (next_ == nullptr) [[unlikely]] {
      footprints_.resize(size_);
      next_ = footprints_.data();
    }
    return next_;
  }
  /// That operation has taken a collector.
  void advance() { next_ = next_ == &footprints_.back() ? footprints_.data() : next_ + 1; }

 private:
  Footprint* next_ = nullptr;
  ArenaVector<Footprint> footprints_;
  unsigned size_;
};

}  // namespace heddle
