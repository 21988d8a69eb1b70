#include "arch/lowering/flow_graph.hpp"

#include <algorithm>
#include <utility>

namespace heddle::lowering {
namespace {

/// Marks all that `start` leads to. A loop, since recursion would overflow on a large function.
void flood(const Edges& edges, BlockId start, std::vector<bool>& marked) {
  std::vector<BlockId> pending = {start};
  marked[start] = true;
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    for (const BlockId next : edges[block]) {
      if (!marked[next]) pending.push_back(next);
      marked[next] = true;
    }
  }
}

/// Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". Boost.Graph's recurses once
/// for each block of a path, which a generated kernel can make too long for the host's stack.
std::vector<BlockId> dominators(const Edges& out, const Edges& in, BlockId root) {
  const std::vector<BlockId> order = post_order(out, root);
  std::vector<size_t> rank(out.size());
  for (size_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
  std::vector<BlockId> parent(out.size(), kNoBlock);
  parent[root] = root;
  const auto meet = [&](BlockId a, BlockId b) {
    while (a != b) {
      BlockId& lower = rank[a] < rank[b] ? a : b;
      lower = parent[lower];
    }
    return a;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (auto block = order.rbegin() + 1; block != order.rend(); ++block) {
      BlockId nearest = kNoBlock;
      for (const BlockId from : in[*block]) {
        if (parent[from] != kNoBlock) nearest = nearest == kNoBlock ? from : meet(nearest, from);
      }
      changed |= std::exchange(parent[*block], nearest) != nearest;
    }
  }
  parent[root] = kNoBlock;
  return parent;
}

/// The blocks with an edge to the virtual exit.
std::vector<BlockId> find_exits(const Routine& routine, const FlowGraph& graph) {
  const auto count = static_cast<BlockId>(routine.blocks.size());
  const auto last = [&](BlockId block) -> const Node& {
    return routine.blocks[block].nodes.back();
  };
  std::vector<BlockId> exits;
  std::vector<bool> can_leave(count);
  std::vector<bool> can_trap(count);
  const auto add = [&](BlockId block) {
    exits.push_back(block);
    flood(graph.predecessors, block, can_leave);
  };
  const auto add_where_needed = [&](const auto& qualifies) {
    for (BlockId block = count; block-- > 0;) {
      if (!can_leave[block] && qualifies(block)) add(block);
    }
  };
  const auto is_exit = [&](BlockId block) {
    return last(block).operation.control == Control::exit;
  };
  const auto loops_back = [&](BlockId block) {
    const std::vector<BlockId>& next = graph.successors[block];
    return std::any_of(next.begin(), next.end(), [&](BlockId to) { return to <= block; });
  };
  for (BlockId block = 0; block < count; ++block) {
    const Operation& op = last(block).operation;
    if (op.control == Control::ret || (is_exit(block) && !op.guarded)) add(block);
    if (last(block).is("trap") && !op.guarded) flood(graph.predecessors, block, can_trap);
  }
  add_where_needed(is_exit);
  add_where_needed([&](BlockId block) { return loops_back(block) && !can_trap[block]; });
  if (!can_leave[0]) add_where_needed([&](BlockId block) { return last(block).is("trap"); });
  return exits;
}

}  // namespace

std::vector<BlockId> post_order(const Edges& edges, BlockId root) {
  std::vector<BlockId> order;
  std::vector<bool> seen(edges.size());
  std::vector<std::pair<BlockId, size_t>> path = {{root, 0}};
  seen[root] = true;
  while (!path.empty()) {
    auto& [block, visited] = path.back();
    if (visited == edges[block].size()) {
      order.push_back(block);
      path.pop_back();
    } else if (const BlockId next = edges[block][visited++]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
  return order;
}

FlowGraph::FlowGraph(const Routine& routine)
    : successors(routine.blocks.size()), predecessors(routine.blocks.size()) {
  for (BlockId block = 0; block < routine.blocks.size(); ++block) {
    const Node& last = routine.blocks[block].nodes.back();
    std::vector<BlockId>& next = successors[block];
    next = last.targets;
    if (last.falls_through()) next.push_back(block + 1);
    std::sort(next.begin(), next.end());
    next.erase(std::unique(next.begin(), next.end()), next.end());
    for (const BlockId to : next) predecessors[to].push_back(block);
  }
}

std::vector<BlockId> immediate_post_dominators(const Routine& routine) {
  FlowGraph graph(routine);
  const auto end = static_cast<BlockId>(routine.blocks.size());
  graph.predecessors.push_back(find_exits(routine, graph));
  graph.successors.emplace_back();
  for (const BlockId block : graph.predecessors[end]) graph.successors[block].push_back(end);
  std::vector<BlockId> joins = dominators(graph.predecessors, graph.successors, end);
  joins.pop_back();
  std::replace(joins.begin(), joins.end(), end, kNoBlock);
  return joins;
}

std::vector<BlockId> immediate_dominators(const FlowGraph& graph) {
  return dominators(graph.successors, graph.predecessors, 0);
}

}  // namespace heddle::lowering
