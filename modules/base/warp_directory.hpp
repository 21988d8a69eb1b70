// Tells the units of an SM who a warp is, so that its messages need carry only its slot.
#pragma once

#include <functional>
#include <heddle/arena.hpp>
#include <heddle/requester.hpp>
#include <utility>

namespace heddle {

struct Operation;

class WarpDirectory : public InArena {
 public:
  using Finder = std::function<Requester(unsigned scheduler, unsigned warp, const Operation* at)>;

  /// By the unit that knows the resident blocks. A testbench may have none.
  void keep(Finder finder) { finder_ = std::move(finder); }

  /// The resident warp in that slot of that scheduler.
  Requester find(unsigned scheduler, unsigned warp, const Operation* at) const {
    return finder_ ? finder_(scheduler, warp, at) : Requester{.warp = warp};
  }

 private:
  Finder finder_;
};

}  // namespace heddle
