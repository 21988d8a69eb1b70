// Machine instructions read kernel parameters straight from the constant bank, so a register that
// only ever holds a parameter needs neither a load nor a place in the register file.
#include <algorithm>

#include "arch/lowering/passes/pipeline.hpp"

namespace heddle::lowering {
namespace {

void fold_parameters(Routine& routine, const Config& /*config*/) {
  std::vector<unsigned> writes(routine.register_count());
  for (const BasicBlock& block : routine.blocks) {
    for (const Node& node : block.nodes) node.for_each_write([&](Register reg) { ++writes[reg]; });
  }
  const auto folds = [&](const Node& node) {
    return node.is_copy && !node.operation.guarded && node.operation.extension_count == 0 &&
           std::all_of(node.destinations.begin(), node.destinations.end(),
                       [&](const Value& to) { return to.is_register() && writes[to.word] == 1; });
  };
  std::vector<Value> folded(routine.register_count());
  for (BasicBlock& block : routine.blocks) {
    // A load stays if no later node of its block could take over its count.
    for (size_t i = block.nodes.size() - 1; i-- > 0;) {
      const Node& node = block.nodes[i];
      if (!folds(node)) continue;
      for (size_t word = 0; word < node.sources.size(); ++word) {
        folded[node.destinations[word].word] = node.sources[word];
      }
      std::vector<uint32_t>& counts = block.nodes[i + 1].counts;
      counts.insert(counts.begin(), node.counts.begin(), node.counts.end());
      block.nodes.erase(block.nodes.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  for (BasicBlock& block : routine.blocks) {
    for (Node& node : block.nodes) {
      for (Value& source : node.sources) {
        if (source.is_register() && folded[source.word].is_constant()) source = folded[source.word];
      }
    }
  }
}

}  // namespace

const Pass kFoldParameters{
    {"lowering.fold_parameters", true, "Read kernel parameters as operands, without loading them"},
    fold_parameters};

}  // namespace heddle::lowering
