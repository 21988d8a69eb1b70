#include "arch/lowering/passes/dead_code.hpp"

#include "arch/lowering/counting.hpp"
#include "arch/lowering/primitives.hpp"

namespace heddle::lowering {
namespace {

bool is_unread(const Node& node, const std::vector<unsigned>& reads) {
  bool unread = true;
  node.for_each_write([&](Register reg) { unread &= reads[reg] == 0; });
  return unread;
}

bool is_dead(const Node& node, const std::vector<unsigned>& reads) {
  if (node.is_copy && node.sources == node.destinations) return true;
  return !node.is_kept && is_unread(node, reads) && node.is_pure();
}

}  // namespace

std::vector<unsigned> count_reads(const Routine& routine) {
  std::vector<unsigned> reads(routine.register_count());
  for (const BasicBlock& block : routine.blocks) {
    for (const Node& node : block.nodes) node.for_each_read([&](Register reg) { ++reads[reg]; });
  }
  return reads;
}

void keep_unread_results(Routine& routine) {
  const std::vector<unsigned> reads = count_reads(routine);
  for (BasicBlock& block : routine.blocks) {
    for (Node& node : block.nodes) node.is_kept = !node.is_copy && is_unread(node, reads);
  }
}

void remove_dead_code(Routine& routine) {
  // Going backwards takes a whole chain at once, since values are mostly made before their uses.
  std::vector<unsigned> reads = count_reads(routine);
  for (auto block = routine.blocks.rbegin(); block != routine.blocks.rend(); ++block) {
    std::vector<bool> doomed(block->nodes.size());
    for (size_t i = doomed.size(); i-- > 0;) {
      Node& node = block->nodes[i];
      doomed[i] = is_dead(node, reads);
      if (!doomed[i]) continue;
      node.for_each_read([&](Register reg) { --reads[reg]; });
      // It may have to stay for the sake of counting, and must then keep nothing alive.
      const uint32_t instruction = node.operation.instruction;
      node = make_filler(Pipe::integer, {}, {});
      node.operation.instruction = instruction;
      node.is_kept = false;
    }
    remove_nodes(*block, doomed);
  }
}

}  // namespace heddle::lowering
