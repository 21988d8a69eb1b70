// A cap on the warps that may issue (static wavefront limiting; Rogers et al., MICRO 2012): the
// oldest few, passing over those that wait for other warps or have exited.
#pragma once

#include "modules/base/slot_set.hpp"
#include "support/arena.hpp"

namespace heddle {

class ActiveWarps {
 public:
  /// A `limit` of 0 is no cap.
  ActiveWarps(unsigned limit, unsigned warps, unsigned streams_per_warp)
      : limit_(limit), streams_per_warp_(streams_per_warp), streams_(warps * streams_per_warp) {}

  bool is_capped() const { return limit_ != 0; }

  void add(unsigned warp) { by_age_.push_back(warp); }
  void remove(unsigned warp) { std::erase(by_age_, warp); }

  /// Those of `ready` that may issue. `can_run(warp)` is false for a warp that is to be passed
  /// over.
  template <class CanRun>
  const SlotSet& among(const SlotSet& ready, const CanRun& can_run) {
    streams_.clear();
    unsigned count = 0;
    for (auto warp = by_age_.begin(); warp != by_age_.end() && count < limit_; ++warp) {
      if (!can_run(*warp)) continue;
      for (unsigned i = 0; i < streams_per_warp_; ++i)
        streams_.insert(*warp * streams_per_warp_ + i);
      ++count;
    }
    streams_ &= ready;
    return streams_;
  }

 private:
  unsigned limit_;
  unsigned streams_per_warp_;
  ArenaVector<unsigned> by_age_;
  SlotSet streams_;
};

}  // namespace heddle
