#include "arch/lowering/primitives.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "arch/isa/halves.hpp"
#include "arch/isa/integer/words.hpp"
#include "arch/isa/lanewise.hpp"

namespace heddle::lowering {
namespace {

uint32_t same32(uint32_t a) { return a; }
isa::Halves same64(isa::Halves a) { return a; }
std::pair<Word, Word> add_low(Word a, Word b) { return {a + b, a + b < a ? 1 : 0}; }
std::pair<Word, Word> subtract_low(Word a, Word b) { return {a - b, a < b ? 1 : 0}; }
Word add_high(Word a, Word b, Word carry) { return a + b + carry; }
Word subtract_high(Word a, Word b, Word borrow) { return a - b - borrow; }
uint32_t add32(uint32_t a, uint32_t b) { return a + b; }
uint32_t subtract(uint32_t a, uint32_t b) { return a - b; }
uint32_t multiply(uint32_t a, uint32_t b) { return a * b; }
uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t c) { return a * b + c; }
uint32_t bit_and(uint32_t a, uint32_t b) { return a & b; }
uint32_t bit_or(uint32_t a, uint32_t b) { return a | b; }
uint32_t bit_xor(uint32_t a, uint32_t b) { return a ^ b; }
isa::Halves element_address(isa::Halves base, int32_t index, uint32_t size) {
  return isa::add_halves(base, {index * size, static_cast<Word>(int64_t{index} * size >> 32)});
}
uint32_t extend(uint16_t half) { return half; }
uint32_t flip(uint32_t predicate) { return predicate ^ 1; }

template <auto kFunction>
Node make(std::vector<Value> destinations, std::vector<Value> sources, const Config& config) {
  Node node;
  node.operation.handler = isa::lanewise<kFunction>(config);
  node.destinations = std::move(destinations);
  node.sources = std::move(sources);
  return node;
}

struct IntegerForm {
  IntegerForm(std::string_view opcode, std::vector<std::string_view> modifiers, size_t result_words,
              decltype(&make<add32>) maker)
      : words(result_words), make_node(maker) {
    statement.opcode = opcode;
    statement.modifiers = std::move(modifiers);
  }

  ptx::Statement statement;
  size_t words;
  decltype(&make<add32>) make_node;
};

const std::vector<IntegerForm>& integer_forms() {
  static const auto* const forms =
      new std::vector<IntegerForm>{{"add", {"s32"}, 1, make<add32>},
                                   {"add", {"s64"}, 2, make<isa::add_halves>},
                                   {"sub", {"s32"}, 1, make<subtract>},
                                   {"mul", {"lo", "s32"}, 1, make<multiply>},
                                   {"mad", {"lo", "s32"}, 1, make<multiply_add>},
                                   {"shl", {"b32"}, 1, make<isa::shl<Word>>},
                                   {"and", {"b32"}, 1, make<bit_and>},
                                   {"or", {"b32"}, 1, make<bit_or>},
                                   {"xor", {"b32"}, 1, make<bit_xor>}};
  return *forms;
}

Node as_half(Node node) {
  static const auto* const form = new IntegerForm("addc", {"u32"}, 1, nullptr);
  node.statement = &form->statement;
  return node;
}

}  // namespace

void copy_rows(Context& context) {
  const unsigned count = context.operation->source_count;
  std::array<Word, UINT8_MAX> words;
  for (const unsigned lane : context.lanes) {
    for (unsigned word = 0; word < count; ++word) words[word] = context.source(word)[lane];
    for (unsigned word = 0; word < count; ++word) context.destination(word)[lane] = words[word];
  }
}

Node make_copy(std::vector<Value> destinations, std::vector<Value> sources, const Config& config) {
  Node node = sources.size() == 1
                  ? make<same32>(std::move(destinations), std::move(sources), config)
                  : make<same64>(std::move(destinations), std::move(sources), config);
  if (node.sources.size() > 2) node.operation.handler = copy_rows;
  node.is_copy = true;
  return node;
}

Node make_filler(Pipe pipe, OccurrenceId origin, Value destination, std::vector<Value> sources) {
  Node node;
  node.operation.handler = {
      [](Context& /*context*/) {},
      [](Context& /*context*/, std::span<const GangMember> gang) { return gang.size(); }};
  node.operation.pipe = pipe;
  node.origin = origin;
  node.destinations = {destination};
  node.sources = std::move(sources);
  node.is_kept = true;
  return node;
}

Node make_placeholder(OccurrenceId origin) {
  Node node = make_filler(Pipe::integer, origin);
  node.is_kept = false;
  return node;
}

Node make_branch(BlockId target, OccurrenceId origin) {
  Node node;
  node.operation.pipe = Pipe::control;
  node.operation.control = Control::branch;
  node.origin = origin;
  node.targets = {target};
  return node;
}

Node make_integer(std::string_view opcode, std::vector<Value> result, std::vector<Value> operands,
                  const Config& config) {
  const IntegerForm& form = *std::ranges::find_if(integer_forms(), [&](const IntegerForm& each) {
    return each.statement.opcode == opcode && each.words == result.size();
  });
  Node node = form.make_node(std::move(result), std::move(operands), config);
  node.statement = &form.statement;
  return node;
}

Node make_low_half(bool subtracts, std::vector<Value> low, Value a, Value b, const Config& config) {
  return as_half((subtracts ? make<subtract_low> : make<add_low>)(std::move(low), {a, b}, config));
}

Node make_high_half(bool subtracts, Value result, std::vector<Value> high, const Config& config) {
  return as_half(
      (subtracts ? make<subtract_high> : make<add_high>)({result}, std::move(high), config));
}

Node make_element_address(std::vector<Value> address, std::vector<Value> terms,
                          const Config& config) {
  return make<element_address>(std::move(address), std::move(terms), config);
}

Node make_zero_extension(Value word, Value half, const Config& config) {
  return make<extend>({word}, {half}, config);
}

Node make_not(Value inverse, Value predicate, const Config& config) {
  return make<flip>({inverse}, {predicate}, config);
}

Node part_of(const Node& whole, Node part) {
  part.origin = whole.origin;
  if (whole.operation.guarded) part.set_guard(whole.guard, whole.operation.guard_negated);
  part.is_kept |= whole.is_kept;
  return part;
}

}  // namespace heddle::lowering
