// A computation that an earlier one has done, on every path to it, becomes a copy of that result.
#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "arch/lowering/analysis/dataflow.hpp"
#include "arch/lowering/analysis/forms.hpp"
#include "arch/lowering/passes/dead_code.hpp"
#include "arch/lowering/passes/pipeline.hpp"
#include "arch/lowering/primitives.hpp"

namespace heddle::lowering {
namespace {

/// How many of the latest computations of one form are tried.
constexpr size_t kCandidates = 8;

struct Expression {
  Handler handler;
  uint32_t mode;
  int64_t offset;
  size_t results;
  std::vector<Value> sources;

  bool operator==(const Expression&) const = default;
};

struct Hash {
  size_t operator()(const Expression& expression) const {
    size_t hash = std::hash<Handler::ForWarp>()(expression.handler.for_warp) + expression.mode;
    for (const Value& source : expression.sources) hash = hash * 1'000'003 + source.word;
    return hash;
  }
};

/// Of copies, only those that read a special register take a machine instruction.
bool is_reusable(const Node& node) {
  return node.is_pure() && !node.is_kept && !node.operation.guarded &&
         node.operation.extension_count == 0 && node.statement != nullptr &&
         (!node.is_copy || node.sources[0].kind == Value::Kind::special) &&
         std::ranges::all_of(node.destinations, &Value::is_register);
}

/// Where only the low word is kept, signed and unsigned arithmetic are the same.
Operation canonical_form(const Node& node, const Config& config) {
  const auto is = [&](std::string_view opcode) { return is_integer(node, opcode, 32); };
  const bool wraps =
      is("add") || is("sub") || is("shl") || ((is("mul") || is("mad")) && node.has("lo"));
  return wraps ? make_integer(node.statement->opcode, node.destinations, node.sources, config)
                     .operation
               : node.operation;
}

void reuse_subexpressions(Routine& routine, const Config& config) {
  const Dataflow flow(routine);
  std::unordered_map<Expression, std::vector<Dataflow::Site>, Hash> done;
  for (Dataflow::Site site = 0; site < flow.size(); ++site) {
    Node& node = flow.node(site);
    if (node.operation.reads_clock) done.clear();
    if (!is_reusable(node)) continue;
    const Operation op = canonical_form(node, config);
    Expression expression{op.handler, op.mode, op.offset, node.destinations.size(), node.sources};
    for (Value& source : expression.sources) source = flow.original(source, site);
    auto& [known, sites] = *done.try_emplace(std::move(expression)).first;
    const std::vector<Value>& sources = known.sources;
    const auto serves = [&](Dataflow::Site earlier) {
      const Node& first = flow.node(earlier);
      return flow.writer(first.destinations, site) == earlier &&
             flow.is_unchanged(sources, earlier, site) &&
             std::ranges::none_of(first.destinations,
                                  [&](const Value& word) { return node.writes(word); });
    };
    auto latest = sites | std::views::reverse | std::views::take(kCandidates);
    if (const auto found = std::ranges::find_if(latest, serves); found != latest.end()) {
      node = part_of(node, make_copy(node.destinations, flow.node(*found).destinations, config));
    } else {
      sites.push_back(site);
    }
  }
  remove_dead_code(routine);
}

}  // namespace

const Pass kReuseSubexpressions{
    {"lowering.reuse_subexpressions", true, "Compute a value once, where PTX computes it again"},
    reuse_subexpressions};

}  // namespace heddle::lowering
