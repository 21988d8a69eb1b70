// There is no divider. Division, remainder, reciprocal and square root are sequences that refine an
// estimate from the special function unit, and the other estimates are wrapped in scaling steps.
// Fillers take the sequence's issue slots, units and latency, and the last step computes the
// result.
#include <cctype>
#include <string>
#include <utility>

#include "arch/lowering/passes/pipeline.hpp"
#include "arch/lowering/primitives.hpp"

namespace heddle::lowering {
namespace {

// A sequence has a letter for each instruction on the usual path through what ptxas 13.0 emits for
// sm_75: I for the integer unit, F for fp32, D for fp64 and S for special functions. Capitals form
// the chain of dependences; the others only take a slot. The branch round a slow path and its
// reconvergence count as III.

std::string integer_sequence(const Node& node, Type type) {
  // A constant divisor needs only a multiplication, which the instruction's own cost describes.
  if (node.sources.back().kind == Value::Kind::literal &&
      node.sources[words(type)].kind == Value::Kind::literal) {
    return "";
  }
  if (bits(type) == 64) {  // A routine of 70 instructions, which work on pairs of words.
    std::string steps = "SSIS";
    for (int pair = 0; pair < 33; ++pair) steps += "iI";
    return steps;
  }
  if (node.is("div")) return is_signed(type) ? "iIiiSiSIiSiIIiIIIIIiiIIII" : "SiiSISiIIIIIIIiIII";
  return is_signed(type) ? "iiIiSSIiSiIIIIIIIiIIII" : "SiiSISiIIIIIIIIII";
}

std::string estimate_sequence(const Node& node) {
  const bool flushes = node.has("ftz");
  if (node.is("sin") || node.is("cos")) return "FS";
  if (node.is("div") && node.has("full")) return flushes ? "FfFSF" : "FfFfFfSF";
  if (node.is("div")) return flushes ? "SF" : "FFfSF";
  if (flushes) return "";
  if (node.is("rcp")) return "iFfFFFSF";
  return node.is("sqrt") || node.is("rsqrt") || node.is("ex2") || node.is("lg2") ? "FFSF" : "";
}

std::string sequence_of(const Node& node) {
  if (!node.is_pure() || (node.operation.cost == 1 && node.operation.pipe != Pipe::sfu)) return "";
  const Type type = node.type().value_or(Type::pred);
  const bool is_single = type == Type::f32;
  if (node.operation.pipe == Pipe::sfu) return is_single ? estimate_sequence(node) : "";
  if (!is_float(type)) return node.is("div") || node.is("rem") ? integer_sequence(node, type) : "";
  if (node.is("div")) return is_single ? "SsFFFFIIIF" : "ifSDDDDDDDFFIIID";
  if (node.is("rcp")) return is_single ? "IIIIIISFFF" : "SifDDDDIIID";
  if (node.is("sqrt")) return is_single ? "iSiIIIFfFF" : "iiSiiDDDdDDiiDIIID";
  return "";
}

Pipe pipe_of(char step) {
  switch (std::toupper(step)) {
    case 'F':
      return Pipe::fp32;
    case 'D':
      return Pipe::fp64;
    case 'S':
      return Pipe::sfu;
    default:
      return Pipe::integer;
  }
}

void expand(Node& node, const std::string& steps, Routine& routine, std::vector<Node>& nodes) {
  std::vector<Value> inputs = node.sources;
  for (size_t i = 0; i + 1 < steps.size(); ++i) {
    if (std::isupper(steps[i]) != 0) {
      const Value link = Value::reg(routine.new_register());
      nodes.push_back(make_filler(pipe_of(steps[i]), link, std::exchange(inputs, {link})));
    } else {
      nodes.push_back(make_filler(pipe_of(steps[i]), {}, {}));
    }
    nodes.back().operation.instruction = node.operation.instruction;
  }
  node.sources.push_back(inputs[0]);
  node.operation.pipe = pipe_of(steps.back());
  node.operation.cost = 1;
}

void expand_division(Routine& routine, const Config& /*config*/) {
  for (BasicBlock& block : routine.blocks) {
    std::vector<Node> nodes;
    nodes.reserve(block.nodes.size());
    for (Node& node : block.nodes) {
      if (const std::string steps = sequence_of(node); !steps.empty())
        expand(node, steps, routine, nodes);
      nodes.push_back(std::move(node));
    }
    block.nodes = std::move(nodes);
  }
}

}  // namespace

const Pass kExpandDivision{
    {"lowering.expand_division", true,
     "Time div, rem, rcp, sqrt and the estimates as sequences of instructions"},
    expand_division};

}  // namespace heddle::lowering
