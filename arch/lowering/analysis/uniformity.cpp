#include "arch/lowering/analysis/uniformity.hpp"

#include <algorithm>

#include "arch/isa/special_register.hpp"
#include "arch/lowering/analysis/forms.hpp"

namespace heddle::lowering {

Uniformity::Uniformity(const Routine& routine)
    : routine_(routine),
      graph_(routine),
      joins_(routine),
      writers_(routine.register_count()),
      varies_(routine.register_count()),
      parted_at_(routine.blocks.size(), kNoBlock),
      is_marked_(routine.blocks.size()) {
  for (const Register reg : routine.parameter_registers) varies_[reg] = true;
  for (const BasicBlock& block : routine.blocks) {
    for (const Node& node : block.nodes)
      node.for_each_write([&](Register reg) { ++writers_[reg]; });
  }
  // Starting from the best case lets a loop's counter stay uniform.
  for (bool changed = true; changed;) {
    changed = false;
    for (BlockId block = 0; block < routine.blocks.size(); ++block) {
      changed |= mark_results(block);
      changed |= mark_region(block);
    }
  }
}

bool Uniformity::holds(const Value& value) const {
  if (value.is_register()) return value.word < varies_.size() && !varies_[value.word];
  if (value.kind != Value::Kind::special) return value.is_constant();
  return value.special->varies == isa::SpecialRegister::Varies::by_block;
}

bool Uniformity::parts(BlockId block) const {
  const Node& last = routine_.blocks[block].nodes.back();
  const auto goes_on = [&](BlockId next) { return !only_exits(routine_.blocks[next]); };
  if (std::ranges::count_if(graph_.successors[block], goes_on) < 2 || last.has("uni")) return false;
  return (last.operation.guarded && !holds(last.guard)) ||
         (last.operation.control == Control::jump && !holds(last.sources[0]));
}

bool Uniformity::has_uniform_results(const Node& node) const {
  if (node.operation.guarded && !holds(node.guard)) return false;
  const std::optional<isa::AccessMode> access = plain_access(node);
  const bool loads_common = access && node.operation.access == AccessKind::load &&
                            access->space != Space::local && access->space != Space::generic;
  return (node.is_pure() || loads_common) &&
         std::ranges::all_of(node.sources, [this](const Value& source) { return holds(source); });
}

bool Uniformity::mark_results(BlockId block) {
  bool changed = false;
  for (const Node& node : routine_.blocks[block].nodes) {
    const bool is_uniform = has_uniform_results(node);
    node.for_each_write([&](Register reg) {
      if (varies_[reg] || (is_uniform && (writers_[reg] == 1 || is_convergent(block)))) return;
      varies_[reg] = changed = true;
    });
  }
  return changed;
}

/// The region of a branch within another's lies within that one too.
bool Uniformity::mark_region(BlockId branch) {
  if (is_marked_[branch] || !is_convergent(branch) || !parts(branch)) return false;
  is_marked_[branch] = true;
  for (std::vector<BlockId> pending = {branch}; !pending.empty();) {
    const BlockId block = pending.back();
    pending.pop_back();
    for (const BlockId next : graph_.successors[block]) {
      if (next == joins_.of(branch) || parted_at_[next] == branch) continue;
      parted_at_[next] = branch;
      pending.push_back(next);
    }
  }
  return true;
}

}  // namespace heddle::lowering
