// From Volta on, integer multiplications run on the single-precision multiplier, not on the integer
// unit. ptxas also writes a move as a multiplication by zero (IMAD.MOV) when that unit has less to
// do. Code that is mostly integer arithmetic can so issue on two units.
#include <algorithm>

#include "arch/lowering/passes/pipeline.hpp"

namespace heddle::lowering {
namespace {

bool multiplies(const Node& node) {
  return node.is("mul") || node.is("mad") || node.is("dp2a") || node.is("dp4a") ||
         std::any_of(node.parts.begin(), node.parts.end(), multiplies);
}

bool moves_a_word(const Node& node, const Routine& routine) {
  return node.is_copy && node.sources[0].kind != Value::Kind::special &&
         node.destinations[0].is_register() && !routine.is_predicate[node.destinations[0].word];
}

void balance_pipes(Routine& routine, const Config& /*config*/) {
  for (BasicBlock& block : routine.blocks) {
    int integer_lead = 0;
    for (Node& node : block.nodes) {
      Operation& op = node.operation;
      if (op.pipe == Pipe::integer && multiplies(node)) op.pipe = Pipe::fp32;
      if (op.pipe == Pipe::integer) integer_lead += op.cost;
      if (op.pipe == Pipe::fp32) integer_lead -= op.cost;
    }
    for (Node& node : block.nodes) {
      if (integer_lead < 2 || !moves_a_word(node, routine)) continue;
      node.operation.pipe = Pipe::fp32;
      integer_lead -= 2;
    }
  }
}

}  // namespace

const Pass kBalancePipes{
    {"lowering.balance_pipes", true,
     "Run integer multiplications, and moves where it helps, on the fp32 unit"},
    balance_pipes};

}  // namespace heddle::lowering
