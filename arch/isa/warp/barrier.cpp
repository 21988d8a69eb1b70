// bar, barrier and bar.warp.sync. What they do is in arch/execution.
#include "arch/isa/warp/barrier.hpp"

#include "arch/isa/context.hpp"
#include "arch/isa/decoder.hpp"

namespace heddle::isa {
namespace {

using Kind = BarrierMode::Kind;

Kind take_kind(Decoder& d) {
  const unsigned form = d.require_one_of({"sync", "arrive", "red"});
  if (form < 2) return static_cast<Kind>(form);
  return static_cast<Kind>(form + d.require_one_of({"popc", "and", "or"}));
}

void decode_barrier(Decoder& d, bool aligned) {
  d.take("cta");
  BarrierMode mode{.kind = take_kind(d), .aligned = d.take("aligned") || aligned};
  const unsigned first = mode.reduces() ? 1 : 0;
  const bool has_count = d.operand_count() > 2 * first + 1;
  if (mode.reduces()) {
    d.destination(0, d.take_type({mode.kind == Kind::popc ? Type::u32 : Type::pred}));
  }
  if (mode.kind == Kind::arrive && !has_count) d.fail("an arrival needs a count of threads");

  const std::optional<int64_t> number = d.literal(first);
  if (number && (*number < 0 || *number >= kBarriersPerBlock)) {
    d.fail("barriers are numbered from 0 to 15");
  }
  d.source(first, Type::u32);
  if (has_count) {
    d.source(first + 1, Type::u32);
  } else {
    d.constant(0);
  }
  if (mode.reduces()) {
    const unsigned predicate = d.operand_count() - 1;
    mode.negated = d.take_negation(predicate);
    d.source(predicate, Type::pred);
  }
  d.operation().control = Control::barrier;
  d.operation().pipe = Pipe::control;
  d.operation().mode = std::bit_cast<uint32_t>(mode);
}

/// Waiting for the members, which every collective does, is all that there is to do.
void meet(Context& /*context*/) {}

void decode_warp_barrier(Decoder& d) {
  d.require_one_of({"sync"});
  d.member_mask(0);
  d.operation().handler = meet;
}

constexpr const char* kFamily = "Synchronization";
const Opcode kBar{"bar", [](Decoder& d) { decode_barrier(d, true); }, kFamily,
                  ".sync .arrive .red.popc .red.and .red.or"};
const Opcode kBarrier{"barrier", [](Decoder& d) { decode_barrier(d, false); }, kFamily,
                      "as bar, with or without .aligned"};
const Opcode kWarpBarrier{"bar.warp", decode_warp_barrier, kFamily, ".sync"};

}  // namespace
}  // namespace heddle::isa
