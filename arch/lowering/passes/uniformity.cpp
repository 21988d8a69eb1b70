#include "arch/lowering/passes/uniformity.hpp"

#include <algorithm>

#include "arch/isa/special_register.hpp"

namespace heddle::lowering {

Uniformity::Uniformity(const Routine& routine) : is_uniform_(routine.register_count()) {
  std::vector<unsigned> writers(routine.register_count());
  for (const Register reg : routine.parameter_registers) ++writers[reg];
  for (const BasicBlock& block : routine.blocks) {
    for (const Node& node : block.nodes) node.for_each_write([&](Register reg) { ++writers[reg]; });
  }
  // One sweep is enough, since compilers write a value above its uses.
  for (const BasicBlock& block : routine.blocks) {
    for (const Node& node : block.nodes) {
      const auto is_uniform = [this](const Value& source) { return holds(source); };
      if (!node.is_pure() || node.operation.guarded) continue;
      if (!std::ranges::all_of(node.sources, is_uniform)) continue;
      node.for_each_write([&](Register reg) { is_uniform_[reg] = writers[reg] == 1; });
    }
  }
}

bool Uniformity::holds(const Value& value) const {
  if (value.is_register()) return is_uniform_[value.word];
  if (value.kind != Value::Kind::special) return value.is_constant();
  return value.special->varies == isa::SpecialRegister::Varies::by_warp;
}

}  // namespace heddle::lowering
