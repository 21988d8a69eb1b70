#include "arch/lowering/counting.hpp"

#include <algorithm>

namespace heddle::lowering {

std::vector<size_t> counting_nodes(const BasicBlock& block) {
  const std::vector<Node>& nodes = block.nodes;
  std::vector<size_t> at(block.end_instruction - block.first_instruction);
  const auto origin = [&](size_t node) {
    return nodes[node].operation.instruction - block.first_instruction;
  };
  for (size_t node = 0; node < nodes.size(); ++node) at[origin(node)] = node;

  size_t earliest = 0;
  size_t latest = 0;
  for (size_t instruction = 0; instruction < at.size(); ++instruction) {
    latest = std::max(latest, earliest);
    while (latest + 1 < nodes.size() && nodes[latest].operation.control == Control::none) ++latest;
    earliest = at[instruction] = std::clamp(at[instruction], earliest, latest);
    if (nodes[earliest].operation.control != Control::none && origin(earliest) == instruction) {
      ++earliest;
    }
  }
  return at;
}

void remove_nodes(BasicBlock& block, const std::vector<bool>& doomed) {
  std::vector<Node>& nodes = block.nodes;
  size_t kept = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const bool has_heir = kept > 0 && nodes[kept - 1].operation.control == Control::none;
    if (doomed[i] && (i + 1 < nodes.size() || has_heir)) continue;
    if (kept != i) nodes[kept] = std::move(nodes[i]);
    ++kept;
  }
  nodes.resize(kept);
}

}  // namespace heddle::lowering
