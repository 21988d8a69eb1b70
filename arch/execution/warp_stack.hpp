// The reconvergence state of one warp slot, which it lends to warp after warp.
#pragma once

#include <memory>

#include "arch/state/warp.hpp"
#include "support/policy_host.hpp"

namespace heddle {

/// Who the warp is, in that slot of its SM.
Requester requester_of(const Warp& warp, unsigned slot, Pc pc);

class WarpStack {
 public:
  /// For a warp whose block has just started, in that slot of an SM.
  void adopt(Warp& warp, PolicyHost& sm, unsigned slot);
  /// The same in a functional run, which has no SMs.
  void adopt(Warp& warp);

 private:
  std::unique_ptr<PolicyHost> own_host_;
  std::unique_ptr<Reconvergence> policy_;  ///< Made for the first warp.
  std::unique_ptr<StackListener> listener_;
};

}  // namespace heddle
