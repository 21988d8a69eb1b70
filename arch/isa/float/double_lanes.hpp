// Handlers for arithmetic in double precision. Left to the compiler, joining each lane's two words
// and passing NaNs on take ten times as long as the arithmetic.
#pragma once

#include "arch/isa/lane_group.hpp"

namespace heddle::isa {

/// `kBare` is the same function of doubles as `kFunction`, wherever it gives no NaN.
template <auto kFunction, auto kBare, size_t... kInput>
class DoubleLanes {
 public:
  /// As lanewise<kFunction>().
  static Handler handler(const Config& config) {
    if (use_wide_path(config) || !use_vector_path(config)) return lanewise<kFunction>(config);
    return {one_warp, gang_of_warps};
  }

 private:
  using Operands = LaneOperands<kFunction>;
  using Doubles = double __attribute__((vector_size(sizeof(Words))));

  /// A group's lanes, in the order that the host's shuffles leave them in.
  struct Group {
    Doubles first;
    Doubles second;
  };

  HEDDLE_VECTOR_TARGET static void one_warp(Context& context) {
    apply(Operands(context), context.lanes);
  }

  HEDDLE_VECTOR_TARGET static size_t gang_of_warps(Context& context,
                                                   std::span<const GangMember> gang) {
    const Operands operands(context);
    for (const auto [registers, lanes] : gang)
      apply(operands.moved(registers - context.pools[0]), lanes);
    return gang.size();
  }

  HEDDLE_VECTOR_TARGET static void apply(const Operands& operands, LaneMask lanes) {
    size_t at = 0;
    for (uint64_t rest = lanes.bits(); rest != 0; rest >>= kLaneGroup, at += kLaneGroup) {
      const Group result = compute(join(operands, kInput, at)...);
      if (!has_nan(result)) [[likely]] {
        store(result, operands, at, static_cast<Word>(rest));
        continue;
      }
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (size_t i = 0; i < kLaneGroup; ++i)
        operands.apply(at + i, mask_if((static_cast<Word>(rest) & kLaneBit[i]) != 0));
    }
  }

  HEDDLE_VECTOR_TARGET static Group join(const Operands& operands, size_t input, size_t at) {
    const Words low = load_words(operands.source(2 * input) + at);
    const Words high = load_words(operands.source(2 * input + 1) + at);
    return {Doubles(__builtin_shufflevector(low, high, 0, 8, 1, 9, 4, 12, 5, 13)),
            Doubles(__builtin_shufflevector(low, high, 2, 10, 3, 11, 6, 14, 7, 15))};
  }

  HEDDLE_VECTOR_TARGET static Group compute(const auto&... inputs) {
    Group result;
#pragma GCC unroll 4
    for (size_t i = 0; i < kLaneGroup / 2; ++i) {
      result.first[i] = kBare(inputs.first[i]...);
      result.second[i] = kBare(inputs.second[i]...);
    }
    return result;
  }

  /// It may also say so of two infinities.
  HEDDLE_VECTOR_TARGET static bool has_nan(const Group& group) {
    const Doubles sums = group.first + group.second;
    return any_of(Words(sums != sums));  // NOLINT(misc-redundant-expression)
  }

  /// Bit i of `lanes` enables lane `at` + i.
  HEDDLE_VECTOR_TARGET static void store(const Group& group, const Operands& operands, size_t at,
                                         Word lanes) {
    const auto first = Words(group.first);
    const auto second = Words(group.second);
    blend(operands.destination(0) + at,
          __builtin_shufflevector(first, second, 0, 2, 8, 10, 4, 6, 12, 14), lanes);
    blend(operands.destination(1) + at,
          __builtin_shufflevector(first, second, 1, 3, 9, 11, 5, 7, 13, 15), lanes);
  }

  HEDDLE_VECTOR_TARGET static void blend(Word* row, Words words, Word lanes) {
    store_words(row, (lanes & load_words(kLaneBit.data())) == 0 ? load_words(row) : words);
  }
};

}  // namespace heddle::isa
