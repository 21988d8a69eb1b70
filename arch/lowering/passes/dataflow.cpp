#include "arch/lowering/passes/dataflow.hpp"

#include <algorithm>

#include "arch/isa/special_register.hpp"
#include "arch/lowering/flow_graph.hpp"

namespace heddle::lowering {
namespace {

constexpr uint32_t kUnreachable = ~uint32_t{0};

}  // namespace

Dataflow::Dataflow(Routine& routine)
    : writers_(routine.register_count()), is_parameter_(routine.register_count()) {
  for (const Register reg : routine.parameter_registers) is_parameter_[reg] = true;
  for (BlockId block = 0; block < routine.blocks.size(); ++block) {
    for (Node& each : routine.blocks[block].nodes) {
      each.for_each_write([&](Register reg) { writers_[reg].push_back(size()); });
      nodes_.push_back(&each);
      blocks_.push_back(block);
    }
  }
  number_dominator_tree(routine);
}

void Dataflow::number_dominator_tree(const Routine& routine) {
  const std::vector<BlockId> parents = immediate_dominators(FlowGraph(routine));
  Edges children(parents.size());
  for (BlockId block = 0; block < parents.size(); ++block) {
    if (parents[block] != kNoBlock) children[parents[block]].push_back(block);
  }
  rank_.assign(parents.size(), kUnreachable);
  lowest_rank_ = rank_;
  uint32_t next = 0;
  for (const BlockId block : post_order(children, 0)) {
    rank_[block] = next++;
    lowest_rank_[block] = children[block].empty() ? rank_[block] : lowest_rank_[children[block][0]];
  }
}

bool Dataflow::dominates(Site first, Site second) const {
  const BlockId above = blocks_[first];
  const BlockId below = blocks_[second];
  if (above == below) return first < second;
  return rank_[above] != kUnreachable && lowest_rank_[above] <= rank_[below] &&
         rank_[below] < rank_[above];
}

std::optional<Dataflow::Site> Dataflow::writer(const Value& value, Site reader) const {
  if (!value.is_register() || is_parameter_[value.word] || writers_[value.word].size() != 1) {
    return std::nullopt;
  }
  const Site site = writers_[value.word][0];
  if (node(site).operation.guarded || !dominates(site, reader)) return std::nullopt;
  return site;
}

bool Dataflow::is_unchanged(const Value& value, Site from, Site to) const {
  if (value.kind == Value::Kind::special) {
    return value.special->varies != isa::SpecialRegister::Varies::with_time;
  }
  if (!value.is_register()) return true;
  const std::vector<Site>& writers = writers_[value.word];
  if (writers.empty() || (writers.size() == 1 && dominates(writers[0], from))) return true;
  const auto next = std::lower_bound(writers.begin(), writers.end(), from);
  return blocks_[from] == blocks_[to] && (next == writers.end() || *next >= to);
}

}  // namespace heddle::lowering
