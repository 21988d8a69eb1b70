#include "arch/lowering/primitives.hpp"

#include <utility>

#include "arch/isa/lanewise.hpp"

namespace heddle::lowering {
namespace {

uint32_t add32(uint32_t a, uint32_t b) { return a + b; }
uint64_t add64(uint64_t a, uint64_t b) { return a + b; }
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

Node make_add(std::vector<Value> sum, std::vector<Value> terms, const Config& config) {
  if (sum.size() == 1) return make<add32>(std::move(sum), std::move(terms), config);
  return make<add64>(std::move(sum), std::move(terms), config);
}

Node make_not(Value inverse, Value predicate, const Config& config) {
  return make<invert>({inverse}, {predicate}, config);
}

}  // namespace heddle::lowering
