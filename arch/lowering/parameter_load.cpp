#include "arch/lowering/parameter_load.hpp"

#include <fmt/format.h>

#include "arch/isa/context.hpp"
#include "arch/lowering/binder.hpp"
#include "arch/lowering/primitives.hpp"

namespace heddle::lowering {
namespace {

constexpr TypeSet kLoadable = {Type::b8,  Type::b16, Type::b32, Type::b64, Type::b128, Type::u8,
                               Type::u16, Type::u32, Type::u64, Type::s8,  Type::s16,  Type::s32,
                               Type::s64, Type::f16, Type::f32, Type::f64};

/// Copies values of 8 or 16 bits, extended to a word. The mode is the number of bits above them.
template <class Extended>
void copy_narrow(Context& context) {
  const unsigned spare = context.operation->mode;
  for (unsigned word = 0; word < context.operation->source_count; ++word) {
    const auto value = static_cast<Extended>(context.source(word)[0] << spare) >> spare;
    for (const unsigned lane : context.lanes) context.destination(word)[lane] = value;
  }
}

}  // namespace

bool lower_parameter_load(Binder& binder) {
  const ptx::Statement& statement = binder.statement();
  if (statement.opcode != "ld" || statement.operands.size() != 2) return false;
  const ptx::Operand& address = statement.operands[1];
  if (address.kind != ptx::Operand::Kind::address || address.elements.size() != 1) return false;
  const ptx::Operand& base = address.elements[0];
  const std::optional<Entity> parameter = binder.find(base);
  if (!parameter || parameter->kind != Entity::Kind::kernel_parameter) return false;
  if (!base.elements.empty()) return false;
  if (!binder.take_one_of({"param", "param::entry"})) return false;

  binder.use(1);
  binder.take_one_of({"weak", "volatile"});
  binder.take_one_of({"ca", "cg", "cs", "lu", "cv"});
  const std::optional<unsigned> vector = binder.take_one_of({"v2", "v4", "v8"});
  const unsigned count = vector ? 2U << *vector : 1;
  const Type type = binder.take_type(kLoadable);
  binder.destination(0, type, count, isa::Fit::or_wider);

  const unsigned bytes = bits(type) / 8;
  const Address first = parameter->address + binder.displacement(base, *parameter);
  if (first >= kMaxParameterBytes) {
    binder.fail_at(base, fmt::format("this is far outside the parameter '{}'", base.name));
  }
  Node& node = binder.node();
  for (unsigned offset = 0; offset < count * bytes; offset += std::min(bytes, 4U)) {
    node.sources.push_back({Value::Kind::parameter, static_cast<Word>(first + offset)});
  }
  if (bytes >= 4) {
    node.operation.handler = copy_rows;
  } else {
    node.operation.handler = is_signed(type) ? copy_narrow<int32_t> : copy_narrow<uint32_t>;
    node.operation.mode = 32 - bits(type);
  }
  return true;
}

}  // namespace heddle::lowering
