// The cores of a sweep, or of one of its Slurm tasks, as its runs take and return them.
#pragma once

#include <algorithm>
#include <cstddef>

namespace heddle::sweep {

class CoreBudget {
 public:
  explicit CoreBudget(unsigned cores) : cores_(cores) {}

  /// The threads of the first of `runs` that start now: an even share of the free cores, up to
  /// `most`. A run gets one even if none is free, since --jobs may exceed the cores.
  unsigned take(size_t runs, unsigned most) {
    const size_t free = cores_ - std::min(taken_, cores_);
    const unsigned threads = std::clamp<size_t>(free / runs, 1, most);
    taken_ += threads;
    return threads;
  }

  void give_back(unsigned threads) { taken_ -= threads; }

 private:
  unsigned cores_;
  unsigned taken_ = 0;
};

}  // namespace heddle::sweep
