// Machine code does in one instruction what PTX spells as two: IMAD, IMAD.WIDE, LEA, IADD3, LOP3,
// FFMA, a comparison that also combines predicates, operands with a sign, and a rotation.
//
// A fused node still computes what both did, one after the other, so no bit of a result changes,
// not even where a real FFMA would round only once. It issues once and skips the register in
// between.
#include <algorithm>

#include "arch/lowering/analysis/dataflow.hpp"
#include "arch/lowering/analysis/forms.hpp"
#include "arch/lowering/fused_handler.hpp"
#include "arch/lowering/passes/dead_code.hpp"
#include "arch/lowering/passes/fused_sums.hpp"
#include "arch/lowering/passes/pipeline.hpp"

namespace heddle::lowering {
namespace {

/// What fusing `inner` into a reader of its result costs.
enum class Fusion : uint8_t {
  none,
  modifier,    ///< Nothing: the operand has a sign bit.
  repeatable,  ///< The reader's one spare operand. Every reader may do the work again.
  single_use,  ///< The same, but it pays only if the inner instruction then goes.
};

constexpr size_t kMaxLogicInputs = 3;
constexpr size_t kMaxParts = 6;

size_t index_of(const std::vector<Value>& values, const Value& value) {
  return std::find(values.begin(), values.end(), value) - values.begin();
}

bool is_sum(const Node& node, unsigned size) {
  return is_integer(node, "add", size) || is_integer(node, "sub", size);
}

bool is_logic(const Node& node) {
  return node.is("and") || node.is("or") || node.is("xor") || node.is("not");
}

/// How nvcc writes the terms of a 64-bit rotation. ptxas knows it only as a sum.
bool are_rotation(const Node& left, const Node& right) {
  if (!is_integer(left, "shl", 64) || !is_integer(right, "shr", 64) || right.type() == Type::s64)
    return false;
  const std::vector<Value>& a = left.sources;
  const std::vector<Value>& b = right.sources;
  return a[0] == b[0] && a[1] == b[1] && is_literal(a[2]) && b[2] == Value::literal(64 - a[2].word);
}

/// Without a rounding modifier, PTX lets the compiler contract.
bool may_contract(const Node& node) {
  const bool rounded = node.has("rn") || node.has("rz") || node.has("rm") || node.has("rp");
  return node.type() && is_float(*node.type()) && !rounded;
}

size_t count_inputs(const Node& inner, const Node& outer) {
  std::vector<Value> inputs = inner.destinations;
  for (const auto* sources : {&inner.sources, &outer.sources}) {
    for (const Value& source : *sources) {
      if (index_of(inputs, source) == inputs.size()) inputs.push_back(source);
    }
  }
  return inputs.size() - inner.destinations.size();
}

Fusion fusion_of_integers(const Node& inner, const Node& outer) {
  const bool by_constant = !inner.sources.empty() && is_literal(inner.sources.back());
  if (is_sum(outer, 32)) {
    if (is_integer(inner, "neg", 32)) return Fusion::modifier;
    if (is_integer(inner, "shl", 32) && by_constant) return Fusion::repeatable;
    const bool product = is_integer(inner, "mul", 32) && inner.has("lo");
    if (product || is_sum(inner, 32)) return Fusion::single_use;
  }
  if (is_integer(outer, "add", 64)) {
    if (is_integer(inner, "mul", 32) && inner.has("wide")) return Fusion::repeatable;
    if (is_integer(inner, "shl", 64) && by_constant) return Fusion::repeatable;
    if (is_sign_extension(inner)) return Fusion::repeatable;
  }
  const bool tests_zero = is_integer(outer, "setp", 32) && (outer.has("eq") || outer.has("ne")) &&
                          outer.sources.size() >= 2 && outer.sources[1] == Value::literal(0);
  const bool gives_word = inner.type() != Type::pred && inner.destinations.size() == 1;
  return tests_zero && is_logic(inner) && gives_word ? Fusion::single_use : Fusion::none;
}

Fusion fusion_of(const Node& inner, const Node& outer) {
  if (!inner.type() || !outer.type()) return Fusion::none;
  const bool on_reals = outer.operation.pipe != Pipe::integer;
  if ((inner.is("neg") || inner.is("abs")) && is_float(*inner.type())) {
    return on_reals ? Fusion::modifier : Fusion::none;
  }
  if (inner.is("not") && inner.type() == Type::pred) return Fusion::modifier;
  if (inner.is("mul") && (outer.is("add") || outer.is("sub")) && may_contract(inner)) {
    const bool contracts = may_contract(outer) && inner.type() == outer.type() && !inner.has("sat");
    return contracts ? Fusion::single_use : Fusion::none;
  }
  if (is_logic(inner) && is_logic(outer)) {
    const size_t words = outer.destinations.size();
    if (inner.destinations.size() != words) return Fusion::none;
    if (inner.is("not") && inner.parts.empty()) return Fusion::modifier;
    return count_inputs(inner, outer) <= kMaxLogicInputs * words ? Fusion::single_use
                                                                 : Fusion::none;
  }
  if (inner.is("setp") && is_logic(outer)) {
    const bool combines = inner.has("and") || inner.has("or") || inner.has("xor");
    return combines || bits(*inner.type()) > 32 ? Fusion::none : Fusion::single_use;
  }
  return fusion_of_integers(inner, outer);
}

/// Makes `outer` compute the results of `inner` for itself, in scratch words.
void fuse(const Node& inner, Node& outer) {
  std::vector<Node> parts;
  std::vector<Value> operands;
  // Each part has two scratch words of its own.
  const auto scratch = [](size_t part, size_t word) {
    return Value{Value::Kind::scratch, static_cast<Word>(2 * part + word)};
  };
  const auto append = [&](const Node& node) {
    const size_t first = parts.size();
    for (Node part : node.parts.empty() ? std::vector{node} : node.parts) {
      for (Value& source : part.sources) {
        if (source.kind == Value::Kind::operand) source = node.sources[source.word];
        const size_t result = index_of(inner.destinations, source);
        if (source.kind == Value::Kind::scratch) {
          source = scratch(first, source.word);
        } else if (&node == &outer && result < inner.destinations.size()) {
          source = scratch(first - 1, result);
        } else {
          if (index_of(operands, source) == operands.size()) operands.push_back(source);
          source = {Value::Kind::operand, static_cast<Word>(index_of(operands, source))};
        }
      }
      for (size_t word = 0; word < part.destinations.size(); ++word) {
        part.destinations[word] = scratch(parts.size(), word);
      }
      parts.push_back(std::move(part));
    }
  };
  append(inner);
  append(outer);
  if (inner.is("setp")) outer.operation.pipe = inner.operation.pipe;
  outer.parts = std::move(parts);
  outer.sources = std::move(operands);
}

class Fuser {
 public:
  explicit Fuser(Routine& routine)
      : flow_(routine), reads_(count_reads(routine)), is_full_(flow_.size()) {}

  void run() {
    for (Dataflow::Site site = 0; site < flow_.size(); ++site) {
      invert_guard(site);
      if (!is_fusible(flow_.node(site)) || fuse_rotation(site)) continue;
      while (fuse_one(site)) {
      }
    }
  }

 private:
  static bool is_fusible(const Node& node) {
    return node.statement != nullptr && node.is_pure() && !node.is_copy &&
           node.operation.cost == 1 && node.operation.extension_count == 0 &&
           node.destinations.size() <= 2 && node.parts.size() < kMaxParts;
  }

  void invert_guard(Dataflow::Site site) {
    Node& node = flow_.node(site);
    const std::optional<Dataflow::Site> writer = flow_.writer(node.guard, site);
    if (!writer) return;
    const Node& inverse = flow_.node(*writer);
    if (!inverse.is("not") || !inverse.parts.empty() || inverse.statement->operands[1].negated)
      return;
    if (!flow_.is_unchanged(inverse.sources[0], *writer, site)) return;
    if (flow_.crosses_clock(*writer, site)) return;
    node.guard = inverse.sources[0];
    node.operation.guard_negated = !node.operation.guard_negated;
  }

  bool fuse_rotation(Dataflow::Site site) {
    Node& sum = flow_.node(site);
    if (!is_integer(sum, "add", 64)) return false;
    std::optional<Dataflow::Site> left = flow_.writer(std::span(sum.sources).first(2), site);
    std::optional<Dataflow::Site> right = flow_.writer(std::span(sum.sources).last(2), site);
    if (!left || !right) return false;
    if (flow_.node(*left).is("shr")) std::swap(left, right);
    const auto fits = [&](Dataflow::Site shift) {
      return is_fusible(flow_.node(shift)) && pays(Fusion::repeatable, shift, site);
    };
    if (!are_rotation(flow_.node(*left), flow_.node(*right)) || !fits(*left) || !fits(*right))
      return false;
    fuse(flow_.node(*left), sum);
    fuse(flow_.node(*right), sum);
    is_full_[site] = true;
    return true;
  }

  bool fuse_one(Dataflow::Site site) {
    Node& outer = flow_.node(site);
    for (const Value& source : outer.sources) {
      const std::optional<Dataflow::Site> writer = flow_.writer(source, site);
      if (!writer || !is_fusible(flow_.node(*writer)) || !is_fusible(outer)) continue;
      const Node& inner = flow_.node(*writer);
      const Fusion fusion = fusion_of(inner, outer);
      if (!pays(fusion, *writer, site)) continue;
      if (fusion != Fusion::modifier) is_full_[site] = true;
      fuse(inner, outer);
      return true;
    }
    return false;
  }

  bool pays(Fusion fusion, Dataflow::Site writer, Dataflow::Site site) const {
    const Node& inner = flow_.node(writer);
    const Node& outer = flow_.node(site);
    // Logic is limited by its inputs alone.
    const bool tabulated = is_logic(inner) && is_logic(outer) && !tests(inner) && !tests(outer);
    const bool crowded = is_full_[writer] || (is_full_[site] && fusion != Fusion::modifier);
    if (fusion == Fusion::none || inner.is_kept || (crowded && !tabulated)) return false;
    if (flow_.crosses_clock(writer, site)) return false;
    bool possible = fusion != Fusion::single_use || flow_.block_of(writer) == flow_.block_of(site);
    inner.for_each_write([&](Register reg) {
      possible &= flow_.writer(Value::reg(reg), site) == writer;
      possible &= fusion != Fusion::single_use || reads_[reg] == 1;
    });
    for (const Value& source : inner.sources) possible &= flow_.is_unchanged(source, writer, site);
    return possible;
  }

  static bool tests(const Node& node) {
    return std::any_of(node.parts.begin(), node.parts.end(),
                       [](const Node& part) { return part.is("setp"); });
  }

  const Dataflow flow_;
  const std::vector<unsigned> reads_;
  std::vector<bool> is_full_;  ///< It has used its spare operand.
};

void fuse_all(Routine& routine, const Config& config) {
  Fuser(routine).run();
  for (BasicBlock& block : routine.blocks) {
    for (Node& node : block.nodes) {
      if (node.parts.empty()) continue;
      const Handler sum = fused_sum_handler(node, config);
      node.operation.handler = sum ? sum : fused_handler(node.parts);
    }
  }
  remove_dead_code(routine);
}

}  // namespace

const Pass kFuse{
    {"lowering.fuse", true, "Issue as one the instructions that machine code fuses, such as IMAD"},
    fuse_all};

}  // namespace heddle::lowering
