// Questions that several passes ask about a node.
#pragma once

#include <bit>
#include <optional>
#include <span>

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

/// From 32 bits to 64.
inline bool is_sign_extension(const Node& node) {
  return node.is("cvt") && node.type() == Type::s64 && node.type(1) == Type::s32;
}

inline bool is_literal(const Value& value) { return value.kind == Value::Kind::literal; }

/// Whether it only takes the time of a branch, or of a wait, inside an expanded instruction.
inline bool stands_for_branch(const Node& node) {
  return node.operation.pipe == Pipe::control && node.operation.control == Control::none &&
         node.operation.cost != 0;
}

/// Whether it is there only so that instructions can be counted at it.
inline bool is_placeholder(const Node& node) {
  return node.is_pure() && !node.is_kept && node.sources.empty() && node.writes(Value{}) &&
         !node.operation.guarded;
}

inline bool is_jump(const Node& node) {
  return node.operation.control == Control::branch && !node.operation.guarded;
}

inline bool is_conditional_branch(const Node& node) {
  return node.operation.control == Control::branch && node.operation.guarded;
}

/// Whether addresses in the space have only one word.
inline bool is_short(Space space) { return space != Space::generic && space != Space::global; }

/// The one word or two of a number, if they are literals.
inline std::optional<uint64_t> number_in(std::span<const Value> words) {
  uint64_t number = 0;
  for (size_t word = 0; word < words.size(); ++word) {
    if (words[word].kind != Value::Kind::literal) return std::nullopt;
    number |= uint64_t{words[word].word} << 32 * word;
  }
  return number;
}

inline bool fetches_texels(const Node& node) { return node.is("tex") || node.is("tld4"); }

/// For a load, store or atomic, whose sources 0 and 1 are then its address.
inline std::optional<isa::AccessMode> plain_access(const Node& node) {
  if (node.operation.pipe != Pipe::memory) return std::nullopt;
  const bool is_plain = (node.is("ld") || node.is("st") || node.is("atom") || node.is("red")) &&
                        node.operation.access != AccessKind::bulk_copy;
  if (!is_plain && !node.operation.is_incidental) return std::nullopt;
  return std::bit_cast<isa::AccessMode>(node.operation.mode);
}

}  // namespace heddle::lowering
