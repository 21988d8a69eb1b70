// The stack of GPUs before Volta: only the top entry runs.
#include "arch/reconvergence/path_stack.hpp"

namespace heddle {
namespace {

const Registry<Reconvergence>::Add<PathStack> kIpdom{
    "ipdom", "A stack; lanes meet at the branch's immediate post-dominator"};

}  // namespace
}  // namespace heddle
