// The stack of GPUs before Volta: only the top entry runs.
#include "arch/reconvergence/path_stack.hpp"

namespace heddle {
namespace {

class Ipdom final : public PathStack, public Copyable<Ipdom> {
 public:
  using PathStack::PathStack;
};

const Registry<Reconvergence>::Add<Ipdom> kIpdom{
    "ipdom", "A stack; lanes meet at the branch's immediate post-dominator"};

}  // namespace
}  // namespace heddle
