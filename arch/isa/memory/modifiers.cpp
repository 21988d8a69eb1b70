#include "arch/isa/memory/modifiers.hpp"

#include <algorithm>
#include <utility>

#include "arch/isa/lanewise.hpp"
#include "arch/isa/memory/port.hpp"
#include "arch/state/block.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle::isa {

Space take_space(Decoder& d, std::initializer_list<Space> allowed) {
  static constexpr std::array<std::pair<std::string_view, Space>, 9> kNames = {{
      {"global", Space::global},
      {"shared", Space::shared},
      {"shared::cta", Space::shared},
      {"shared::cluster", Space::shared},
      {"local", Space::local},
      {"const", Space::constant},
      {"param", Space::param},
      {"param::entry", Space::param},
      {"param::func", Space::param},
  }};
  for (const auto& [written, space] : kNames) {
    if (!d.take(written)) continue;
    if (std::find(allowed.begin(), allowed.end(), space) == allowed.end()) {
      d.fail("the state space cannot be ." + std::string(written));
    }
    return space;
  }
  return Space::generic;
}

unsigned take_vector(Decoder& d) {
  const std::optional<unsigned> index = d.take_one_of({"v2", "v4", "v8"});
  return index ? 2U << *index : 1;
}

bool take_ordering(Decoder& d, std::initializer_list<std::string_view> orderings) {
  const std::optional<unsigned> index = d.take_one_of(orderings);
  const std::string_view ordering = index ? orderings.begin()[*index] : "";
  d.operation().acquires = ordering == "acquire" || ordering == "acq_rel";
  d.operation().releases = ordering == "release" || ordering == "acq_rel";
  const bool scoped = d.take_one_of({"cta", "cluster", "gpu", "sys"}).has_value();
  return index || scoped;
}

CacheOperator take_cache_hints(Decoder& d) {
  d.take_one_of({"L2::64B", "L2::128B", "L2::256B"});
  d.take_one_of({"L2::evict_normal", "L2::evict_first", "L2::evict_last"});
  if (d.take("L1::evict_first")) return CacheOperator::cs;
  if (d.take("L1::no_allocate")) return CacheOperator::cg;
  d.take_one_of({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_last"});
  return CacheOperator::normal;
}

void bind_cache_policy(Decoder& d, unsigned operand) {
  if (d.take("L2::cache_hint") && operand < d.operand_count()) d.source(operand, Type::b64);
}

void bind_access(Decoder& d, unsigned operand, AccessKind kind, AccessMode mode) {
  mode.space = d.address(operand, mode.space);
  mode.vectorize = use_vector_path(d.config());
  Operation& op = d.operation();
  op.pipe = Pipe::memory;
  op.access = kind;
  op.stays_in_sm = is_within_sm(mode.space);
  op.mode = std::bit_cast<uint32_t>(mode);
}

void bind_further_address(Decoder& d, unsigned operand, Space space) {
  d.address(operand, space);
  d.constant(static_cast<Word>(std::exchange(d.operation().offset, 0)));
}

Address row_address(const Context& context, unsigned lane, unsigned first_row) {
  const Address base =
      Address{context.source(first_row + 1)[lane]} << 32 | context.source(first_row)[lane];
  return base + static_cast<Address>(static_cast<int32_t>(context.source(first_row + 2)[lane]));
}

void make_fence(Operation& op, bool leaves_sm) {
  const Handler::ForWarp order_accesses = [](Context& context) {
    if (MemoryPort* port = context.warp->block->share->port) port->fence(context);
  };
  op.cache = leaves_sm ? CacheOperator::cg : CacheOperator::normal;
  op.pipe = Pipe::memory;
  op.access = AccessKind::fence;
  op.acquires = leaves_sm;
  op.handler = leaves_sm ? order_accesses : no_effect;
}

void decode_commit(Decoder& d, Grouping grouping) {
  Operation& op = d.operation();
  op.pipe = Pipe::memory;
  op.access = AccessKind::async_commit;
  op.grouping = grouping;
  op.handler = no_effect;
}

void decode_group_wait(Decoder& d, Grouping grouping) {
  const int64_t groups = d.literal(0).value_or(-1);
  if (groups < 0) d.fail("expected a constant number of groups");
  decode_commit(d, grouping);
  d.operation().access = AccessKind::async_wait;
  d.operation().offset = groups;
}

void no_effect(Context& /*context*/) {}

}  // namespace heddle::isa
