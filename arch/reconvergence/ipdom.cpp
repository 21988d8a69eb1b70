// The stack of GPUs before Volta: only the top entry runs.
#include "arch/reconvergence/copyable.hpp"
#include "arch/reconvergence/path_stack.hpp"
#include "arch/reconvergence/storage.hpp"

namespace heddle {
namespace {

class Ipdom final : public PathStack, public Copyable<Ipdom>, public PolicyStorage {
 public:
  using PathStack::PathStack;

  /// An entry is a path and its join.
  uint64_t bits_per_warp(const WarpSizes& sizes) const override {
    return sizes.entries * (sizes.path() + WarpSizes::kAddress);
  }
};

const Registry<Reconvergence>::Add<Ipdom> kIpdom{
    "ipdom", "A stack; lanes meet at the branch's immediate post-dominator"};

}  // namespace
}  // namespace heddle
