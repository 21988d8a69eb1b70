// Hardware reads a guard earlier than an operand, so ptxas leaves 13 cycles between a comparison
// and an instruction or branch that it guards, where a selection needs only 4.
//
// ptxas also replaces a branch round a few instructions by guards on them. Here the branch has to
// stay, to keep masks and counts exact. It takes about as long as that wait, so it pays only once.
#include <algorithm>

#include "arch/lowering/passes/forms.hpp"
#include "arch/lowering/passes/pipeline.hpp"

namespace heddle::lowering {
namespace {

/// The most operations that are taken to be predicated in place of a branch.
constexpr size_t kMaxPredicated = 7;

bool only_exits(const BasicBlock& block) {
  const Operation& first = block.nodes.front().operation;
  return first.control == Control::exit && !first.guarded;
}

/// Whether the branch that ends `from` leaves the kernel, or skips a short block with no branch.
bool would_be_predicated(const Routine& routine, BlockId from) {
  const BlockId target = routine.blocks[from].nodes.back().targets[0];
  if (only_exits(routine.blocks[target])) return true;
  if (target != from + 2) return false;
  const std::vector<Node>& skipped = routine.blocks[from + 1].nodes;
  return skipped.size() <= kMaxPredicated &&
         std::all_of(skipped.begin(), skipped.end(), [](const Node& node) {
           return node.operation.pipe != Pipe::control && node.operation.control == Control::none;
         });
}

std::vector<bool> find_guards(const Routine& routine) {
  std::vector<bool> is_guard(routine.register_count());
  for (BlockId block = 0; block < routine.blocks.size(); ++block) {
    for (const Node& node : routine.blocks[block].nodes) {
      if (stands_for_branch(node)) node.for_each_read([&](Register reg) { is_guard[reg] = true; });
      if (!node.operation.guarded || !node.guard.is_register()) continue;
      const Control control = node.operation.control;
      if (control == Control::branch && would_be_predicated(routine, block)) continue;
      if (control != Control::exit) is_guard[node.guard.word] = true;
    }
  }
  return is_guard;
}

void mark_guards(Routine& routine, const Config& /*config*/) {
  const std::vector<bool> is_guard = find_guards(routine);
  for (BasicBlock& block : routine.blocks) {
    for (Node& node : block.nodes) {
      // The other units signal when they are done, and need no fixed wait.
      if (node.operation.pipe > Pipe::fp64) continue;
      node.for_each_write([&](Register reg) { node.operation.sets_guard |= is_guard[reg]; });
    }
  }
}

}  // namespace

const Pass kMarkGuards{
    {"lowering.mark_guards", true, "Charge latency.guard to the operations that compute guards"},
    mark_guards};

}  // namespace heddle::lowering
