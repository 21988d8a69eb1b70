// mbarrier: a barrier whose whole state is one 64-bit word of shared memory. A wait only tests the
// phase, so a thread that must wait spins in the program's own loop.
#include <fmt/format.h>

#include <cstring>

#include "arch/isa/memory/modifiers.hpp"
#include "arch/isa/memory/operands.hpp"
#include "arch/state/block.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle::isa {
namespace {

constexpr Word kMaxCount = (1 << 20) - 1;

struct Barrier {
  uint64_t pending : 21;
  uint64_t expected : 20;
  int64_t transactions : 21;
  uint64_t is_valid : 1;
  uint64_t phase : 1;
};

enum Action : uint8_t {
  init,
  inval,
  expect_tx,
  complete_tx,
  arrive,
  test_state,
  test_parity,
  await_copies,  ///< The value is the number of arrivals that become pending meanwhile.
};

// AccessMode::variant holds the Action and these bits.
constexpr uint8_t kDrops = 0x40;
constexpr uint8_t kExpects = 0x80;

/// One lane's turn at a barrier.
struct Turn {
  const Context& context;
  unsigned lane;
  Barrier barrier;

  void require(bool condition, const char* what, Word value) const {
    if (condition) return;
    context.fault(FaultKind::illegal_instruction, lane, fmt::format(fmt::runtime(what), value));
  }

  void settle() {
    if (barrier.pending != 0 || barrier.transactions != 0) return;
    barrier.phase ^= 1;
    barrier.pending = barrier.expected;
  }

  void arrive_on(uint8_t variant, Word value) {
    const Word count = (variant & kExpects) != 0 ? 1 : value;
    if ((variant & kExpects) != 0) barrier.transactions += value;
    require(count <= barrier.pending, "{} arrivals are more than the mbarrier has pending", count);
    if ((variant & kDrops) != 0) barrier.expected -= count;
    barrier.pending -= count;
    settle();
  }

  /// Gives the instruction's result, if it has one.
  uint64_t act(uint8_t variant, Word value) {
    const auto before = std::bit_cast<uint64_t>(barrier);
    const auto action = static_cast<Action>(variant & ~(kDrops | kExpects));
    require(action == init || barrier.is_valid != 0, "the mbarrier is not initialised", 0);
    switch (action) {
      case init:
        require(value >= 1 && value <= kMaxCount, "an mbarrier cannot count {} arrivals", value);
        barrier = {value, value, 0, 1, 0};
        break;
      case inval:
        barrier = {};
        break;
      case expect_tx:
        barrier.transactions += value;
        break;
      case complete_tx:
        barrier.transactions -= value;
        settle();
        break;
      case arrive:
        arrive_on(variant, value);
        break;
      case test_state:
        return barrier.phase != context.source(kFirstValueRow + 1)[lane] >> 31 ? 1 : 0;
      case test_parity:
        return barrier.phase != (value & 1) ? 1 : 0;
      case await_copies:
        require(barrier.pending + value <= kMaxCount, "an mbarrier cannot count {} more arrivals",
                value);
        barrier.pending += value;
        break;
    }
    return before;
  }
};

uint64_t take_turn(const Context& context, unsigned lane, std::byte* place, uint8_t variant,
                   Word value) {
  Turn turn{context, lane, {}};
  std::memcpy(&turn.barrier, place, sizeof(Barrier));
  const uint64_t result = turn.act(variant, value);
  std::memcpy(place, &turn.barrier, sizeof(Barrier));
  return result;
}

Location barrier_of(const Context& context, unsigned lane) {
  const Location at =
      locate(context, AccessMode::of(context).space, address_operand(context, lane));
  if (at.space != Space::shared) {
    context.fault(FaultKind::bad_address, lane, "an mbarrier must lie in shared memory");
  }
  return at;
}

void operate(Context& context) {
  const uint8_t variant = AccessMode::of(context).variant;
  if (AccessMode::of(context).space == Space::generic) {
    for (const unsigned lane : context.lanes) barrier_of(context, lane);
  }
  const bool only_reads = variant == test_state || variant == test_parity;
  const WarpAccess memory(context, only_reads ? Direction::read : Direction::write);
  for (const unsigned lane : context.lanes) {
    const uint64_t result =
        take_turn(context, lane, memory[lane], variant, context.source(kFirstValueRow)[lane]);
    for (unsigned row = 0; row < context.operation->destination_count; ++row) {
      context.destination(row)[lane] = static_cast<Word>(result >> 32 * row);
    }
  }
}

void arrive_after_copies(LateEffect& arrival) {
  const Context context{.operation = arrival.operation,
                        .lanes = arrival.lanes,
                        .members = arrival.lanes,
                        .first_thread = arrival.warp->first_thread,
                        .warp = arrival.warp};
  for (const unsigned lane : arrival.lanes) {
    const Location at{Space::shared, arrival.addresses[lane]};
    take_turn(context, lane, translate(context, lane, at, sizeof(Barrier), Direction::write),
              arrive, 1);
  }
}

/// The thread goes on, and its arrival trails its copies.
void arrive_asynchronously(Context& context) {
  operate(context);
  GridShare& share = *context.warp->block->share;
  LateEffect& arrival =
      share.late.open(*context.warp, *context.operation, context.lanes, arrive_after_copies);
  arrival.addresses.resize(context.width);
  for (const unsigned lane : context.lanes)
    arrival.addresses[lane] = barrier_of(context, lane).address;
  if (share.is_timed) {
    context.footprint->late = &arrival;
  } else {
    share.late.complete(arrival);
  }
}

void bind_barrier(Decoder& d, unsigned operand, AccessKind kind, unsigned variant) {
  take_ordering(d, {"relaxed", "acquire", "release"});
  const Space space = take_space(d, {Space::shared});
  d.take_type({Type::b64});
  bind_access(d, operand, kind, {space, sizeof(Barrier), static_cast<uint8_t>(variant)});
  if (kind == AccessKind::load) d.operation().cache = CacheOperator::cg;  // A wait is a poll.
  d.operation().handler = operate;
}

template <Action kAction>
void decode_update(Decoder& d) {
  bind_barrier(d, 0, AccessKind::reduction, kAction);
  if (kAction == inval) {
    d.constant(0);
  } else {
    d.source(1, Type::u32);
  }
}

template <uint8_t kDropping>
void decode_arrive(Decoder& d) {
  const bool expects = d.take("expect_tx");
  const bool needs_count = d.take("noComplete") || expects;
  bind_barrier(d, 1, AccessKind::atomic, arrive | kDropping | (expects ? kExpects : 0));
  if (needs_count || d.operand_count() > 2) {
    d.source(2, Type::u32);
  } else {
    d.constant(1);
  }
  d.destination(0, Type::b64);
}

template <bool kHasTimeLimit>
void decode_wait(Decoder& d) {
  const bool by_parity = d.take("parity");
  bind_barrier(d, 1, AccessKind::load, by_parity ? test_parity : test_state);
  d.source(2, by_parity ? Type::u32 : Type::b64);
  if (kHasTimeLimit && d.operand_count() > 3) d.source(3, Type::u32);
  d.destination(0, Type::pred);
}

void decode_copy_arrive(Decoder& d) {
  const bool is_counted_already = d.take("noinc");
  bind_barrier(d, 0, AccessKind::async_arrive, await_copies);
  d.constant(is_counted_already ? 0 : 1);
  d.operation().handler = arrive_asynchronously;
}

void pending_count(Context& context) {
  for (const unsigned lane : context.lanes) {
    context.destination(0)[lane] = std::bit_cast<Barrier>(address_operand(context, lane)).pending;
  }
}

void decode_pending_count(Decoder& d) {
  d.take_type({Type::b64});
  d.source(1, Type::b64);
  d.destination(0, Type::u32);
  d.operation().handler = pending_count;
}

constexpr std::string_view kFamily = "Memory barrier";
const Opcode kInit{"mbarrier.init", decode_update<init>, kFamily, "All"};
const Opcode kInval{"mbarrier.inval", decode_update<inval>, kFamily, "All"};
const Opcode kExpectTx{"mbarrier.expect_tx", decode_update<expect_tx>, kFamily, "All"};
const Opcode kCompleteTx{"mbarrier.complete_tx", decode_update<complete_tx>, kFamily, "All"};
const Opcode kArrive{"mbarrier.arrive", decode_arrive<0>, kFamily, ".noComplete .expect_tx"};
const Opcode kArriveDrop{"mbarrier.arrive_drop", decode_arrive<kDrops>, kFamily,
                         ".noComplete .expect_tx"};
const Opcode kTestWait{"mbarrier.test_wait", decode_wait<false>, kFamily, "By state or .parity"};
const Opcode kTryWait{"mbarrier.try_wait", decode_wait<true>, kFamily,
                      "By state or .parity; it never suspends"};
const Opcode kPendingCount{"mbarrier.pending_count", decode_pending_count, kFamily, "All"};
const Opcode kCopyArrive{"cp.async.mbarrier.arrive", decode_copy_arrive, kFamily,
                         "With and without .noinc"};

}  // namespace
}  // namespace heddle::isa
