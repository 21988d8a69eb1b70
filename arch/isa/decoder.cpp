#include "arch/isa/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arch/program/widths.hpp"
#include "support/config.hpp"
#include "support/suggest.hpp"

namespace heddle::isa {
namespace {

std::vector<const Opcode*>& opcodes() {
  static std::vector<const Opcode*> all;
  return all;
}

auto position_of(std::string_view name) {
  return std::lower_bound(opcodes().begin(), opcodes().end(), name,
                          [](const Opcode* op, std::string_view n) { return op->name < n; });
}

std::string list_types(TypeSet types) {
  std::vector<std::string> names;
  for (unsigned i = 0; i <= static_cast<unsigned>(Type::s4); ++i) {
    const auto type = static_cast<Type>(i);
    if (types.has(type)) names.push_back("." + std::string(name(type)));
  }
  return list_alternatives(names);
}

}  // namespace

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> names) {
  for (const std::string_view modifier : modifiers()) {
    const auto* found = std::find(names.begin(), names.end(), modifier);
    if (found == names.end()) continue;
    take(modifier);
    return found - names.begin();
  }
  return std::nullopt;
}

unsigned Decoder::require_one_of(std::initializer_list<std::string_view> names) {
  if (const auto index = take_one_of(names)) return *index;
  std::vector<std::string> dotted;
  for (const std::string_view modifier : names) dotted.push_back("." + std::string(modifier));
  fail("expected the modifier " + list_alternatives(dotted));
}

Type Decoder::take_type(TypeSet allowed) {
  for (const std::string_view modifier : modifiers()) {
    const std::optional<Type> type = find_type(modifier);
    if (!type) continue;
    if (!allowed.has(*type)) {
      fail(fmt::format("the type must be {}, not .{}", list_types(allowed), modifier));
    }
    take(modifier);
    return *type;
  }
  fail("expected a type: " + list_types(allowed));
}

void Decoder::member_mask(unsigned operand) {
  operation().control = Control::collective;
  const std::optional<int64_t> value = literal(operand);
  if (value) {
    constant(static_cast<Word>(*value));
    constant(static_cast<Word>(*value >> 32));
    operation().has_wide_mask = *value >> 32 != 0;
  } else if (config()[kLogicalWidth] == 64 && register_bits(operand) == 64) {
    source(operand, Type::b64);
    operation().has_wide_mask = true;
  } else {
    source(operand, Type::b32);
    constant(0);
  }
}

void Decoder::whole_warp() {
  operation().control = Control::collective;
  constant(~Word{0});
  constant(~Word{0});
}

void Decoder::fail(const std::string& cause) const { throw DecodeError(cause, false); }

void Decoder::unsupported(const std::string& what) const { throw DecodeError(what, true); }

Opcode::Opcode(std::string_view opcode_name, Decode decode_function, std::string_view opcode_family,
               std::string_view supported_forms)
    : name(opcode_name), decode(decode_function), family(opcode_family), forms(supported_forms) {
  if (find(name) != nullptr) throw std::logic_error("opcode declared twice: " + std::string(name));
  opcodes().insert(position_of(name), this);
}

const std::vector<const Opcode*>& Opcode::all() { return opcodes(); }

const Opcode* Opcode::find(std::string_view opcode_name) {
  const auto found = position_of(opcode_name);
  return found != opcodes().end() && (*found)->name == opcode_name ? *found : nullptr;
}

}  // namespace heddle::isa
