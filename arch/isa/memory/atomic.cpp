// atom and red. Lanes take their turns from the lowest up, so that runs repeat.
#include "arch/isa/memory/atomic.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/forms.hpp"
#include "arch/isa/memory/modifiers.hpp"
#include "arch/isa/memory/operands.hpp"

namespace heddle::isa {
namespace {

// AccessMode::variant holds the Update, and this bit if two 16-bit elements share each row.
constexpr uint8_t kPacked = 0x80;
// And this one for the scope .sys.
constexpr uint8_t kWithHost = 0x20;

/// Replaces the value by `change` of it, and returns the old one. The program's own threads may be
/// at the same place, unless that is a private copy, as one that is not aligned must be.
template <class T>
T modify(std::byte* place, bool with_host, const auto& change) {
  T old;
  if (with_host && std::bit_cast<uintptr_t>(place) % sizeof(T) == 0) [[unlikely]] {
    const std::atomic_ref<T> value(*reinterpret_cast<T*>(place));
    for (old = value.load(); !value.compare_exchange_weak(old, change(old));) {
    }
    return old;
  }
  std::memcpy(&old, place, sizeof old);
  const T result = change(old);
  std::memcpy(place, &result, sizeof result);
  return old;
}

template <class T>
[[gnu::always_inline]] inline T update_integer(Update update, T old, T b, bool /*is_shared*/) {
  using Unsigned = std::make_unsigned_t<T>;
  switch (update) {
    case Update::min:
      return std::min(old, b);
    case Update::max:
      return std::max(old, b);
    case Update::inc:
      return old >= b ? 0 : old + 1;
    case Update::dec:
      return old == 0 || old > b ? b : old - 1;
    case Update::bit_and:
      return old & b;
    case Update::bit_or:
      return old | b;
    case Update::bit_xor:
      return old ^ b;
    case Update::exch:
      return b;
    default:
      return static_cast<T>(static_cast<Unsigned>(old) + static_cast<Unsigned>(b));
  }
}

/// The adder in L2 flushes subnormals. Shared memory uses the SM's adder, which keeps them.
float add_f32(Update /*update*/, float old, float b, bool is_shared) {
  const auto flush = [&](float x) {
    return !is_shared && std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x;
  };
  return canonical(flush(flush(old) + flush(b)));
}

/// The adder in L2 passes a signalling NaN on as it is, as measured on an H100.
double add_f64(Update /*update*/, double old, double b, bool is_shared) {
  if (!is_shared && (std::isnan(old) || std::isnan(b))) return std::isnan(old) ? old : b;
  return old + b;
}

/// A float has over twice the digits of either format, so rounding a sum twice does no harm.
template <HalfFormat T>
uint16_t update_half(Update update, uint16_t old, uint16_t b, bool /*is_shared*/) {
  const float x = T::low(old).value();
  const float y = T::low(b).value();
  if (update == Update::add || (std::isnan(x) && std::isnan(y))) return T::nearest(x + y).bits;
  if (std::isnan(x) || std::isnan(y)) return std::isnan(x) ? b : old;
  const bool old_is_less = x < y || (x == y && std::signbit(x));
  return old_is_less == (update == Update::min) ? old : b;
}

/// The usual case: one number of a word or two for each lane, in a space that the instruction
/// names.
template <class T, T (*kUpdate)(Update, T, T, bool)>
[[gnu::flatten, gnu::always_inline]] inline void update_words(Context& context,
                                                              const WarpAccess& memory, auto update,
                                                              bool is_shared) {
  constexpr unsigned kWords = Codec<T>::kWords;
  const bool returns = context.operation->access == AccessKind::atomic;
  std::array<const Word*, kWords> operands;
  std::array<Word*, kWords> before{};
  unrolled<kWords>([&](size_t word) {
    operands[word] = context.source(kFirstValueRow + word);
    if (returns) before[word] = context.destination(word);
  });
  memory.for_each([=](unsigned lane, std::byte* place) {
    T old;
    std::memcpy(&old, place, sizeof old);
    const T result = kUpdate(update, old, Codec<T>::read(operands.data(), lane), is_shared);
    std::memcpy(place, &result, sizeof result);
    if (!returns) return;
    const auto words = std::bit_cast<std::array<Word, kWords>>(old);
    unrolled<kWords>([&](size_t word) { before[word][lane] = words[word]; });
  });
}

void keep_leaders(Footprint& footprint) {
  LaneMask leaders;
  for (const unsigned lane : footprint.global | footprint.shared) {
    bool is_first = true;
    for (const unsigned leader : leaders)
      is_first &= footprint.addresses[leader] != footprint.addresses[lane];
    if (is_first) leaders |= LaneMask::only(lane);
  }
  footprint.global &= leaders;
  footprint.shared &= leaders;
}

/// Applies `kUpdate` to each element of each lane's value.
template <class T, T (*kUpdate)(Update, T, T, bool)>
void update_elements(Context& context) {
  const WarpAccess memory(context, Direction::write);
  const AccessMode mode = AccessMode::of(context);
  const auto update = static_cast<Update>(mode.variant & ~(kPacked | kAggregated | kWithHost));
  const bool with_host = (mode.variant & kWithHost) != 0;
  if ((mode.variant & kAggregated) != 0 && context.footprint != nullptr)
    keep_leaders(*context.footprint);
  if constexpr (sizeof(T) >= sizeof(Word)) {
    if (mode.bytes == sizeof(T) && mode.space != Space::generic && !with_host) {
      const bool is_shared = mode.space == Space::shared;
      // With the commonest update as a constant, the loop over lanes has no switch in it.
      constexpr std::integral_constant<Update, Update::add> kAdd;
      if (update == kAdd) return update_words<T, kUpdate>(context, memory, kAdd, is_shared);
      return update_words<T, kUpdate>(context, memory, update, is_shared);
    }
  }
  const unsigned row_bytes = sizeof(T) == 2 && (mode.variant & kPacked) == 0 ? 2 : sizeof(Word);
  const unsigned rows = mode.bytes / row_bytes;
  const bool returns = context.operation->access == AccessKind::atomic;

  for (const unsigned lane : memory.lanes()) {
    const bool is_shared =
        mode.space == Space::generic
            ? locate(context, mode.space, address_operand(context, lane)).space == Space::shared
            : mode.space == Space::shared;
    std::array<std::byte, kMaxAccessBytes> operand{};
    std::array<std::byte, kMaxAccessBytes> before{};
    for (unsigned row = 0; row < rows; ++row) {
      std::memcpy(&operand[row * row_bytes], context.source(kFirstValueRow + row) + lane,
                  sizeof(Word));
    }
    for (unsigned at = 0; at < mode.bytes; at += sizeof(T)) {
      T b;
      std::memcpy(&b, &operand[at], sizeof b);
      const T old = modify<T>(memory[lane] + at, with_host,
                              [&](T value) { return kUpdate(update, value, b, is_shared); });
      std::memcpy(&before[at], &old, sizeof old);
    }
    for (unsigned row = 0; returns && row < rows; ++row) {
      std::memcpy(context.destination(row) + lane, &before[row * row_bytes], sizeof(Word));
    }
  }
}

using Bits = std::array<Word, 4>;

template <class T>
void swap_if_equal(std::byte* place, bool with_host, Bits& old, const Bits& expected,
                   const Bits& replacement) {
  const T found = modify<T>(place, with_host, [&](T value) {
    if (std::memcmp(&value, expected.data(), sizeof value) == 0)
      std::memcpy(&value, replacement.data(), sizeof value);
    return value;
  });
  std::memcpy(old.data(), &found, sizeof found);
}

/// Compare-and-swap, on bits of any size.
void compare_and_swap(Context& context) {
  const WarpAccess memory(context, Direction::write);
  const unsigned bytes = AccessMode::of(context).bytes;
  const bool with_host = (AccessMode::of(context).variant & kWithHost) != 0;
  const auto rows = static_cast<unsigned>(ceil_div(bytes, sizeof(Word)));
  for (const unsigned lane : memory.lanes()) {
    Bits old{};
    Bits expected{};
    Bits replacement{};
    for (unsigned row = 0; row < rows; ++row) {
      expected[row] = context.source(kFirstValueRow + row)[lane];
      replacement[row] = context.source(kFirstValueRow + rows + row)[lane];
    }
    if (bytes == sizeof(Bits)) {
      std::memcpy(old.data(), memory[lane], bytes);
      if (old == expected) std::memcpy(memory[lane], replacement.data(), bytes);
    } else {
      const auto swap = bytes == 4   ? swap_if_equal<uint32_t>
                        : bytes == 8 ? swap_if_equal<uint64_t>
                                     : swap_if_equal<uint16_t>;
      swap(memory[lane], with_host, old, expected, replacement);
    }
    for (unsigned row = 0; row < rows; ++row) context.destination(row)[lane] = old[row];
  }
}

TypeSet types_of(Update update, bool is_vector) {
  using enum Type;
  constexpr TypeSet kIntegers = {u32, s32, u64, s64};
  if (is_vector) return update == Update::add ? kHalfTypes | TypeSet{f32} : kHalfTypes;
  switch (update) {
    case Update::add:
      return kIntegers | kHalfTypes | TypeSet{f32, f64};
    case Update::min:
    case Update::max:
      return kIntegers;
    case Update::inc:
    case Update::dec:
      return {u32};
    case Update::exch:
      return {b32, b64, b128};
    case Update::cas:
      return {b16, b32, b64, b128};
    default:
      return {b32, b64};
  }
}

template <class T, T (*kUpdate)(Update, T, T, bool)>
void reduce_elements(const Reduction& reduction, std::span<std::byte> to, const std::byte* from) {
  for (size_t at = 0; at < to.size(); at += sizeof(T)) {
    T b;
    std::memcpy(&b, from + at, sizeof b);
    modify<T>(&to[at], false,
              [&](T old) { return kUpdate(reduction.update, old, b, reduction.keeps_subnormals); });
  }
}

/// How values of one type are updated: those of lanes, and those of an array.
struct Updaters {
  Handler lanes;
  void (*array)(const Reduction&, std::span<std::byte>, const std::byte*);
};

template <class T, T (*kUpdate)(Update, T, T, bool) = update_integer<T>>
constexpr Updaters kUpdaters{update_elements<T, kUpdate>, reduce_elements<T, kUpdate>};

Updaters updaters_for(Type type) {
  switch (type) {
    case Type::s32:
      return kUpdaters<int32_t>;
    case Type::u32:
    case Type::b32:
      return kUpdaters<uint32_t>;
    case Type::s64:
      return kUpdaters<int64_t>;
    case Type::f32:
      return kUpdaters<float, add_f32>;
    case Type::f64:
      return kUpdaters<double, add_f64>;
    case Type::f16:
    case Type::f16x2:
      return kUpdaters<uint16_t, update_half<Half>>;
    case Type::bf16:
    case Type::bf16x2:
      return kUpdaters<uint16_t, update_half<BFloat>>;
    default:
      return kUpdaters<uint64_t>;
  }
}

void decode(Decoder& d, AccessKind kind) {
  const bool returns = kind == AccessKind::atomic;
  const bool with_host = d.take("sys");
  take_ordering(d, {"relaxed", "acquire", "release", "acq_rel"});
  const Space space = take_space(d, {Space::global, Space::shared});
  const Update update = take_update(d);
  if (!returns && update >= Update::exch) d.fail("only atom has .exch and .cas");
  const unsigned count = take_vector(d);
  if (count > 1 && update > Update::max) d.fail("a vector takes only .add, .min and .max");
  const Type type = d.take_type(types_of(update, count > 1));
  if (kHalfTypes.has(type)) d.require_one_of({"noftz"});
  const unsigned bytes = count * bits(type) / 8;
  if (bytes > 16) d.fail("an atomic vector has at most 128 bits");

  const bool packed = type == Type::f16x2 || type == Type::bf16x2;
  const auto variant = static_cast<uint8_t>(static_cast<uint8_t>(update) | (packed ? kPacked : 0) |
                                            (with_host ? kWithHost : 0));
  unsigned operand = returns ? 1 : 0;
  bind_access(d, operand++, kind, {space, static_cast<uint8_t>(bytes), variant});
  d.source(operand++, type, count);
  if (update == Update::cas) d.source(operand++, type);
  bind_cache_policy(d, operand);
  if (returns) d.destination(0, type, count);
  d.operation().cache = CacheOperator::cg;
  d.operation().handler = update == Update::cas ? compare_and_swap : updaters_for(type).lanes;
}

const Opcode kAtom{"atom", [](Decoder& d) { decode(d, AccessKind::atomic); }, "Memory",
                   "Every operation and type, with .f16, .bf16, their x2 forms, vectors and .b128"};
const Opcode kRed{"red", [](Decoder& d) { decode(d, AccessKind::reduction); }, "Memory",
                  "As atom, without .exch and .cas"};

}  // namespace

Update take_update(Decoder& d) {
  return static_cast<Update>(
      d.require_one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"}));
}

bool Reduction::is_legal() const {
  using enum Type;
  if (update >= Update::exch) return false;
  if (update >= Update::bit_and) return TypeSet{b32, u32, s32, b64, u64, s64}.has(type);
  return types_of(update, false).has(type) || (update <= Update::max && kHalfTypes.has(type));
}

void Reduction::apply(std::span<std::byte> to, const std::byte* from) const {
  updaters_for(type).array(*this, to, from);
}

}  // namespace heddle::isa
