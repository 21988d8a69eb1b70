// The collectives whose result is a set of lanes or a verdict on one: vote, match, activemask and
// elect.
#include "arch/isa/warp/vote.hpp"

#include <algorithm>
#include <array>

#include "arch/isa/decoder.hpp"
#include "arch/isa/lanewise.hpp"
#include "arch/program/widths.hpp"
#include "support/config.hpp"

namespace heddle::isa {
namespace {

constexpr uint32_t kWideResult = 2;  ///< In Operation::mode: the mask goes to a 64-bit register.

/// Binds operand 0 as a lane mask. At 64 logical lanes it may be a .b64 register.
void bind_mask_result(Decoder& d) {
  const bool is_wide = d.config()[kLogicalWidth] == 64 && d.register_bits(0) == 64;
  d.destination(0, is_wide ? Type::b64 : Type::b32);
  if (is_wide) d.operation().mode |= kWideResult;
}

void take_mask_type(Decoder& d) {
  if (d.take_type({Type::b32, Type::b64}) == Type::b64 && d.config()[kLogicalWidth] != 64) {
    d.fail("a .b64 lane mask needs warp.logical_width=64");
  }
}

unsigned mask_words(const Context& context) {
  return (context.operation->mode & kWideResult) != 0 ? 2 : 1;
}

void fill(Word* row, LaneMask lanes, Word word) {
  if (lanes == kUsualLanes) {
    std::fill_n(row, kUsualWidth, word);
  } else {
    for (const unsigned lane : lanes) row[lane] = word;
  }
}

void write_mask(const Context& context, LaneMask lanes, LaneMask mask) {
  for (unsigned word = 0; word < mask_words(context); ++word) {
    fill(context.destination(word), lanes, static_cast<Word>(mask.bits() >> 32 * word));
  }
}

LaneMask ayes(const Context& context) {
  uint64_t bits = 0;
  for (const unsigned lane : context.members) bits |= uint64_t{vote_of(context, lane)} << lane;
  return LaneMask(bits);
}

bool all(LaneMask yes, LaneMask members) { return yes == members; }
bool any(LaneMask yes, LaneMask /*members*/) { return yes.any(); }
bool uniform(LaneMask yes, LaneMask members) { return yes.none() || yes == members; }

template <auto kVerdict>
void vote(Context& context) {
  fill(context.destination(0), context.lanes, kVerdict(ayes(context), context.members));
}

void ballot(Context& context) { write_mask(context, context.lanes, ayes(context)); }

void decode_vote(Decoder& d) {
  constexpr std::array<Handler, 4> kHandlers = {vote<all>, vote<any>, vote<uniform>, ballot};
  const bool waits = d.take("sync");
  Operation& op = d.operation();
  op.handler = kHandlers.at(d.require_one_of({"all", "any", "uni", "ballot"}));
  if (op.handler == ballot) {
    take_mask_type(d);
    bind_mask_result(d);
  } else {
    d.destination(0, d.take_type({Type::pred}));
  }
  if (d.take_negation(1)) op.mode |= kNegatedVote;
  d.source(1, Type::pred);
  op.control = Control::lockstep;
  if (waits) d.member_mask(2);
}

template <class T, bool kAll>
void match(Context& context) {
  const std::array<const Word*, 2> rows = {context.source(0), context.source(1)};
  std::array<T, kMaxLanes> values;
  for (const unsigned lane : context.members) values[lane] = Codec<T>::read(rows.data(), lane);
  for (LaneMask rest = context.members; rest.any();) {
    const T value = values[rest.lowest()];
    uint64_t equals = 0;
    for (const unsigned lane : rest) equals |= uint64_t{values[lane] == value} << lane;
    const LaneMask same(equals);
    const bool all_same = same == context.members;
    write_mask(context, same & context.lanes, kAll && !all_same ? LaneMask() : same);
    if (context.operation->destination_count > mask_words(context)) {
      fill(context.destination(mask_words(context)), same & context.lanes, all_same);
    }
    rest -= same;
  }
}

void decode_match(Decoder& d) {
  constexpr std::array<Handler, 4> kHandlers = {match<uint32_t, false>, match<uint64_t, false>,
                                                match<uint32_t, true>, match<uint64_t, true>};
  d.require_one_of({"sync"});
  const unsigned is_all = d.require_one_of({"any", "all"});
  const Type type = d.take_type({Type::b32, Type::b64});
  bind_mask_result(d);
  if (is_all != 0) d.paired_predicate(0);
  d.source(1, type);
  d.member_mask(2);
  d.operation().handler = kHandlers.at(2 * is_all + words(type) - 1);
  d.operation().pipe = Pipe::sfu;
}

void active_mask(Context& context) { write_mask(context, context.lanes, context.members); }

void decode_active_mask(Decoder& d) {
  take_mask_type(d);
  bind_mask_result(d);
  d.operation().handler = active_mask;
  d.operation().control = Control::lockstep;
}

void elect(Context& context) {
  const unsigned leader = context.members.lowest();
  for (const unsigned lane : context.lanes) {
    context.destination(0)[lane] = leader;
    context.destination(1)[lane] = lane == leader;
  }
}

void decode_elect(Decoder& d) {
  d.require_one_of({"sync"});
  d.destination(0, Type::b32);
  if (!d.paired_predicate(0)) d.fail("the destination must be written d|p");
  d.member_mask(1);
  d.operation().handler = elect;
}

const Opcode kVote{"vote", decode_vote, "Warp", ".all .any .uni .ballot, with or without .sync"};
const Opcode kMatch{"match", decode_match, "Warp", ".any .all; .b32 .b64"};
const Opcode kActiveMask{"activemask", decode_active_mask, "Warp", ".b32"};
const Opcode kElect{"elect", decode_elect, "Warp", ".sync; the lowest member leads"};

}  // namespace
}  // namespace heddle::isa
