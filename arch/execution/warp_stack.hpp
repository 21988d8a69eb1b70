// The reconvergence state of one warp slot, which it lends to warp after warp.
#pragma once

#include <memory>

#include "arch/state/warp.hpp"

namespace heddle {

class WarpStack {
 public:
  /// For a warp whose block has just started.
  void adopt(Warp& warp);

 private:
  std::unique_ptr<Reconvergence> policy_;  ///< Made for the first warp.
  std::unique_ptr<StackListener> listener_;
};

}  // namespace heddle
