#include "arch/isa/forms.hpp"

#include <string>

namespace heddle::isa {

void bind_operands(Decoder& d, Type result, std::initializer_list<Type> sources) {
  unsigned operand = 1;
  for (const Type type : sources) d.source(operand++, type);
  d.destination(0, result);
}

void bind_operands(Decoder& d, Type type, unsigned count) {
  for (unsigned operand = 1; operand <= count; ++operand) d.source(operand, type);
  d.destination(0, type);
}

void implement(Decoder& d, Handler handler, Cost cost) {
  Operation& operation = d.operation();
  operation.handler = handler;
  operation.pipe = cost.pipe;
  operation.cost = cost.trips;
}

std::optional<Type> peek_type(const Decoder& d) {
  for (const std::string_view modifier : d.modifiers()) {
    if (const std::optional<Type> type = find_type(modifier)) return type;
  }
  return std::nullopt;
}

bool take_if(Decoder& d, std::string_view modifier, bool allowed) {
  const bool present = d.take(modifier);
  if (present && !allowed) {
    d.fail("." + std::string(modifier) + " does not go with these types and modifiers");
  }
  return present;
}

}  // namespace heddle::isa
