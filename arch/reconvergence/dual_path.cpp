// The dual-path stack (Rhu and Erez, HPCA 2013): both sides of the innermost branch may issue, so
// one hides the other's latency. Lanes meet where they do under `ipdom`.
#include <utility>

#include "arch/reconvergence/path_stack.hpp"

namespace heddle {
namespace {

class DualPath final : public PathStack, public Copyable<DualPath> {
 public:
  using PathStack::PathStack;

  /// The stack of `ipdom`, and a second running path with a scoreboard of its own.
  uint64_t storage_bits() const override {
    return PathStack::storage_bits() + sizes().path() + sizes().registers;
  }

  bool issues_two_paths() const override { return true; }

  Path second_path() const override {
    if (stack_.size() < 2) return {};
    const LaneMask top = stack_.back().path.lanes;
    const StackEntry& below = stack_[stack_.size() - 2];
    const bool is_sibling = !below.path.lanes.overlaps(top);
    const bool may_run = !is_finished(below) && !held().overlaps(top | below.path.lanes);
    return is_sibling && may_run ? below.path : Path{};
  }

  void swap_paths() override { std::swap(stack_.back(), stack_[stack_.size() - 2]); }
};

const Registry<Reconvergence>::Add<DualPath> kDualPath{
    "dual_path", "A stack on which both sides of the innermost branch may issue"};

}  // namespace
}  // namespace heddle
