// Questions that several passes ask about a node.
#pragma once

#include <bit>

#include "arch/isa/memory/warp_access.hpp"
#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// Whether it is `opcode` on integers or bits of that size, with no carry or saturation. Of a
/// fused node this describes the last part.
inline bool is_integer(const Node& node, std::string_view opcode, unsigned size) {
  if (!node.is(opcode) || node.has("cc") || node.has("sat")) return false;
  const std::optional<Type> type = node.type();
  return type && *type <= Type::s64 && bits(*type) == size;
}

/// Whether it only takes the time of a branch, or of a wait, inside an expanded instruction.
inline bool stands_for_branch(const Node& node) {
  return node.operation.pipe == Pipe::control && node.operation.control == Control::none;
}

/// For a load, store or atomic, whose sources 0 and 1 are then its address.
inline std::optional<isa::AccessMode> plain_access(const Node& node) {
  if (!node.is("ld") && !node.is("st") && !node.is("atom") && !node.is("red")) return std::nullopt;
  if (node.operation.pipe != Pipe::memory) return std::nullopt;
  return std::bit_cast<isa::AccessMode>(node.operation.mode);
}

}  // namespace heddle::lowering
