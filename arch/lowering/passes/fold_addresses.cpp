// A load or store adds a 24-bit immediate to its address for free, so an addition of a constant
// just before it need not run.
#include "arch/lowering/analysis/dataflow.hpp"
#include "arch/lowering/analysis/forms.hpp"
#include "arch/lowering/passes/dead_code.hpp"
#include "arch/lowering/passes/pipeline.hpp"

namespace heddle::lowering {
namespace {

constexpr int64_t kOffsetLimit = 1 << 23;

bool fits(int64_t offset) { return offset >= -kOffsetLimit && offset < kOffsetLimit; }

bool fold_short(const Dataflow& flow, Dataflow::Site site, Dataflow::Site writer, size_t constant) {
  Node& access = flow.node(site);
  const Node& add = flow.node(writer);
  const size_t words = add.destinations.size();
  const Value addend = add.sources[constant * words];
  const Value base = add.sources[(1 - constant) * words];
  const bool is_variable = addend.kind == Value::Kind::shared && access.offset_variable == nullptr;
  if (addend.kind != Value::Kind::literal && !is_variable) return false;
  const int64_t offset = access.operation.offset + static_cast<int32_t>(addend.word);
  if (!fits(offset) || !flow.is_unchanged(base, writer, site)) return false;
  access.sources[0] = base;
  access.operation.offset = offset;
  if (is_variable) access.offset_variable = addend.variable;
  return true;
}

bool fold_long(const Dataflow& flow, Dataflow::Site site, Dataflow::Site writer, size_t constant) {
  Node& access = flow.node(site);
  const Node& add = flow.node(writer);
  if (flow.writer(std::span(access.sources).first(2), site) != writer) return false;
  const Value* addend = &add.sources[2 * constant];
  const Value* base = &add.sources[2 * (1 - constant)];
  for (size_t word = 0; word < 2; ++word) {
    if (addend[word].kind != Value::Kind::literal) return false;
    if (!flow.is_unchanged(base[word], writer, site)) return false;
  }
  const auto amount = static_cast<int64_t>(uint64_t{addend[1].word} << 32 | addend[0].word);
  if (!fits(amount) || !fits(access.operation.offset + amount)) return false;
  access.sources[0] = base[0];
  access.sources[1] = base[1];
  access.operation.offset += amount;
  return true;
}

void fold_addresses(Routine& routine, const Config& /*config*/) {
  const Dataflow flow(routine);
  for (Dataflow::Site site = 0; site < flow.size(); ++site) {
    Node& access = flow.node(site);
    const std::optional<isa::AccessMode> mode = plain_access(access);
    if (!mode || !fits(access.operation.offset)) continue;
    const auto fold = is_short(mode->space) ? fold_short : fold_long;
    while (const std::optional<Dataflow::Site> writer = flow.writer(access.sources[0], site)) {
      const Node& add = flow.node(*writer);
      if (!is_integer(add, "add", 32) && !is_integer(add, "add", 64)) break;
      if (add.destinations[0] != access.sources[0] || flow.crosses_clock(*writer, site)) break;
      if (!fold(flow, site, *writer, 1) && !fold(flow, site, *writer, 0)) break;
    }
  }
  remove_dead_code(routine);
}

}  // namespace

const Pass kFoldAddresses{
    {"lowering.fold_addresses", true, "Fold additions of constants into the offsets of accesses"},
    fold_addresses};

}  // namespace heddle::lowering
