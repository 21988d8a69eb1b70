// A routine's control-flow graph, and where the lanes that part in it meet again.
#pragma once

#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// For each vertex of a graph, those that it leads to.
using Edges = std::vector<std::vector<BlockId>>;

/// All that `root` leads to, each vertex after its descendants in a depth-first search.
std::vector<BlockId> post_order(const Edges& edges, BlockId root);

struct FlowGraph {
  explicit FlowGraph(const Routine& routine);

  Edges successors;
  Edges predecessors;
};

/// For each block, the first block that every path from it to the end passes, or kNoBlock.
///
/// Lanes that leave by a predicated exit or a trap are never waited for, so those paths do not
/// count, unless a block has no other way to the end. An endless loop counts as leaving at its
/// foot.
std::vector<BlockId> immediate_post_dominators(const Routine& routine);

/// For each block, the last block that every path from the start to it passes, or kNoBlock.
std::vector<BlockId> immediate_dominators(const FlowGraph& graph);

}  // namespace heddle::lowering
