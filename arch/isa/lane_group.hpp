// A word for each lane of a group, in one of the host's vector registers. These are for functions
// that are marked HEDDLE_VECTOR_TARGET.
#pragma once

#include <cstring>

#include "arch/isa/lanewise.hpp"

namespace heddle::isa {

using Words = Word __attribute__((vector_size(kLaneGroup * sizeof(Word))));

HEDDLE_VECTOR_TARGET inline Words load_words(const void* from) {
  Words words;
  std::memcpy(&words, from, sizeof words);
  return words;
}

/// In one piece, unlike a plain copy: the host cannot forward two halves to the next load.
HEDDLE_VECTOR_TARGET inline void store_words(void* to, Words words) {
  std::memcpy(to, &words, sizeof words);
}

HEDDLE_VECTOR_TARGET inline Word or_of(Words words) {
  words |= __builtin_shufflevector(words, words, 4, 5, 6, 7, 0, 1, 2, 3);
  words |= __builtin_shufflevector(words, words, 2, 3, 0, 1, 6, 7, 4, 5);
  words |= __builtin_shufflevector(words, words, 1, 0, 3, 2, 5, 4, 7, 6);
  return words[0];
}

HEDDLE_VECTOR_TARGET inline bool any_of(Words words) {
#if defined(__x86_64__)
  return _mm256_testz_si256(__m256i(words), __m256i(words)) == 0;
#else
  return or_of(words) != 0;
#endif
}

// These two are for rows of the usual width.

HEDDLE_VECTOR_TARGET inline void copy_row(const Word* from, Word* to) {
#pragma GCC unroll 4
  for (size_t at = 0; at < kUsualWidth; at += kLaneGroup)
    store_words(to + at, load_words(from + at));
}

/// Each lane gets the word of the lane that `sources` names. `to` may be `from`.
HEDDLE_VECTOR_TARGET inline void permute_row(const Word* from, const Word* sources, Word* to) {
#if defined(__x86_64__)
  __m256 groups[kUsualWidth / kLaneGroup];  // NOLINT(*-c-arrays): std::array would drop attributes.
#pragma GCC unroll 4
  for (size_t i = 0; i < std::size(groups); ++i)
    groups[i] = __m256(load_words(from + i * kLaneGroup));
#pragma GCC unroll 4
  for (size_t at = 0; at < kUsualWidth; at += kLaneGroup) {
    // A blend goes by the top bit, so the bits that number the source's group are moved there.
    const Words lanes = load_words(sources + at);
    const auto is_odd = __m256(lanes << 28);
    const auto within = __m256i(lanes);
    const __m256 low = _mm256_blendv_ps(_mm256_permutevar8x32_ps(groups[0], within),
                                        _mm256_permutevar8x32_ps(groups[1], within), is_odd);
    const __m256 high = _mm256_blendv_ps(_mm256_permutevar8x32_ps(groups[2], within),
                                         _mm256_permutevar8x32_ps(groups[3], within), is_odd);
    store_words(to + at, Words(_mm256_blendv_ps(low, high, __m256(lanes << 27))));
  }
#else
  std::array<Word, kUsualWidth> words;
  for (size_t lane = 0; lane < kUsualWidth; ++lane) words[lane] = from[sources[lane]];
  copy_row(words.data(), to);
#endif
}

}  // namespace heddle::isa
