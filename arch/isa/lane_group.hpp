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

}  // namespace heddle::isa
