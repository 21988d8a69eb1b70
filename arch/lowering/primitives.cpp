#include "arch/lowering/primitives.hpp"

#include <utility>

#include "arch/isa/lanewise.hpp"
#include "arch/state/grid.hpp"
#include "arch/state/warp.hpp"

namespace heddle::lowering {
namespace {

uint32_t same32(uint32_t a) { return a; }
uint64_t same64(uint64_t a) { return a; }
std::pair<Word, Word> add_low(Word a, Word b) { return {a + b, a + b < a ? 1 : 0}; }
std::pair<Word, Word> subtract_low(Word a, Word b) { return {a - b, a < b ? 1 : 0}; }
Word add_high(Word a, Word b, Word carry) { return a + b + carry; }
Word subtract_high(Word a, Word b, Word borrow) { return a - b - borrow; }
uint32_t add32(uint32_t a, uint32_t b) { return a + b; }
uint64_t add64(uint64_t a, uint64_t b) { return a + b; }
uint64_t element_address(uint64_t base, int32_t index, uint32_t size) {
  return base + int64_t{index} * size;
}
uint32_t extend(uint16_t half) { return half; }
uint32_t invert(uint32_t predicate) { return predicate ^ 1; }

template <auto kFunction>
Node make(std::vector<Value> destinations, std::vector<Value> sources, const Config& config) {
  Node node;
  node.operation.handler =
      isa::use_vector_path(config) ? isa::all_lanes<kFunction> : isa::each_lane<kFunction>;
  node.destinations = std::move(destinations);
  node.sources = std::move(sources);
  return node;
}

}  // namespace

void copy_rows(Context& context) {
  for (unsigned word = 0; word < context.operation->source_count; ++word) {
    const Word* from = context.source(word);
    Word* to = context.destination(word);
    for (const unsigned lane : context.lanes) to[lane] = from[lane];
  }
}

void run_parts(Context& context) {
  const Operation* whole = context.operation;
  const Operation* parts = &context.warp->grid->program.parts[whole->offset];
  for (const Operation& part : std::span(parts, whole->mode)) {
    context.operation = &part;
    part.handler(context);
  }
  context.operation = whole;
}

Node make_copy(std::vector<Value> destinations, std::vector<Value> sources, const Config& config) {
  Node node = sources.size() == 1
                  ? make<same32>(std::move(destinations), std::move(sources), config)
                  : make<same64>(std::move(destinations), std::move(sources), config);
  node.is_copy = true;
  return node;
}

Node make_filler(Pipe pipe, Value destination, std::vector<Value> sources) {
  Node node;
  node.operation.handler = [](Context& /*context*/) {};
  node.operation.pipe = pipe;
  node.destinations = {destination};
  node.sources = std::move(sources);
  node.is_kept = true;
  return node;
}

Node make_low_half(bool subtracts, std::vector<Value> low, Value a, Value b, const Config& config) {
  if (subtracts) return make<subtract_low>(std::move(low), {a, b}, config);
  return make<add_low>(std::move(low), {a, b}, config);
}

Node make_high_half(bool subtracts, Value result, std::vector<Value> high, const Config& config) {
  if (subtracts) return make<subtract_high>({result}, std::move(high), config);
  return make<add_high>({result}, std::move(high), config);
}

Node make_add(std::vector<Value> sum, std::vector<Value> terms, const Config& config) {
  if (sum.size() == 1) return make<add32>(std::move(sum), std::move(terms), config);
  return make<add64>(std::move(sum), std::move(terms), config);
}

Node make_element_address(std::vector<Value> address, std::vector<Value> terms,
                          const Config& config) {
  return make<element_address>(std::move(address), std::move(terms), config);
}

Node make_zero_extension(Value word, Value half, const Config& config) {
  return make<extend>({word}, {half}, config);
}

Node make_not(Value inverse, Value predicate, const Config& config) {
  return make<invert>({inverse}, {predicate}, config);
}

}  // namespace heddle::lowering
