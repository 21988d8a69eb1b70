// A constant that is added early in a 32-bit expression is added last instead: (x + 1) * 4 + y
// becomes x * 4 + y + 4. The copies of an unrolled body then share the rest, and the constant can
// become the offset of an access.
#include <algorithm>

#include "arch/lowering/analysis/dataflow.hpp"
#include "arch/lowering/analysis/forms.hpp"
#include "arch/lowering/passes/dead_code.hpp"
#include "arch/lowering/passes/pipeline.hpp"
#include "arch/lowering/primitives.hpp"

namespace heddle::lowering {
namespace {

bool may_change(const Node& node) {
  return node.is_pure() && !node.is_kept && !node.operation.guarded &&
         node.destinations.size() == 1;
}

/// By how much the node's result grows when its `index`-th source grows by one, if that is fixed.
std::optional<Word> slope(const Node& node, size_t index) {
  if (is_integer(node, "add", 32))
    return is_literal(node.sources[1 - index]) ? std::nullopt : std::optional(1);
  if (is_integer(node, "shl", 32) && index == 0 && is_literal(node.sources[1]) &&
      node.sources[1].word < 32)
    return Word{1} << node.sources[1].word;
  if ((!is_integer(node, "mul", 32) && !is_integer(node, "mad", 32)) || !node.has("lo"))
    return std::nullopt;
  if (index == 2) return 1;
  return is_literal(node.sources[1 - index]) ? std::optional(node.sources[1 - index].word)
                                             : std::nullopt;
}

/// Whether the sum at `writer` could read all that the node at `site` does.
bool are_ready(const Dataflow& flow, Dataflow::Site writer, Dataflow::Site site) {
  return std::ranges::all_of(flow.node(site).sources, [&](const Value& source) {
    return flow.node(writer).writes(source) || flow.is_unchanged(source, writer, site);
  });
}

void reassociate(Routine& routine, const Config& config) {
  const Dataflow flow(routine);
  const std::vector<unsigned> reads = count_reads(routine);
  for (Dataflow::Site site = 0; site < flow.size(); ++site) {
    Node& node = flow.node(site);
    for (size_t index = 0; may_change(node) && index < node.sources.size(); ++index) {
      const Value between = node.sources[index];
      const std::optional<Dataflow::Site> writer = flow.writer(between, site);
      if (!writer || reads[between.word] != 1 || flow.block_of(*writer) != flow.block_of(site))
        continue;
      Node& sum = flow.node(*writer);
      if (!is_integer(sum, "add", 32) || !may_change(sum) || !is_literal(sum.sources[1])) continue;
      const std::optional<Word> factor = slope(node, index);
      if (!factor || !are_ready(flow, *writer, site) || flow.crosses_clock(*writer, site)) continue;
      // The two change places, each keeping its destination.
      const Value addend = Value::literal(sum.sources[1].word * *factor);
      node.sources[index] = sum.sources[0];
      sum = part_of(sum, make_integer(node.statement->opcode, {between}, node.sources, config));
      node = part_of(node, make_integer("add", node.destinations, {between, addend}, config));
      break;
    }
  }
}

}  // namespace

const Pass kReassociate{
    {"lowering.reassociate", true, "Add the constants of an integer expression last"}, reassociate};

}  // namespace heddle::lowering
