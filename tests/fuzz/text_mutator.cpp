// Mutations of whole words and lines. Changing bytes alone, a fuzzer spends nearly all of its time
// on syntax errors and seldom reaches the checks behind the parser.
#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "support/random.hpp"

// Weak, so that this file links without libFuzzer too.
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace heddle::fuzz {
namespace {

constexpr std::array kEdgeValues = {"0",
                                    "1",
                                    "-1",
                                    "3",
                                    "8",
                                    "31",
                                    "33",
                                    "64",
                                    "255",
                                    "1024",
                                    "65536",
                                    "16777216",
                                    "2147483647",
                                    "2147483648",
                                    "0.5",
                                    "1e308",
                                    "4294967295",
                                    "4294967296",
                                    "-2147483648",
                                    "0x8000000000000000",
                                    "0xffffffffffffffff",
                                    "nan",
                                    "inf",
                                    "_",
                                    "{}",
                                    "[]",
                                    "\"\""};

bool is_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '%' || c == '$'; }
bool is_in_line(unsigned char c) { return c != '\n'; }

/// The run of characters of one kind around a random place. It may be empty.
std::string_view pick(std::string_view text, bool (*belongs)(unsigned char), Random& random) {
  size_t begin = random.up_to(text.size());
  size_t end = begin;
  while (begin > 0 && belongs(text[begin - 1])) --begin;
  while (end < text.size() && belongs(text[end])) ++end;
  return text.substr(begin, end - begin);
}

/// `text`, with one word or line changed or added. The new one comes from `donor`.
std::string mutate(std::string_view text, std::string_view donor, Random& random) {
  const uint64_t choice = random.up_to(5);
  const auto belongs = choice < 3 ? is_word : is_in_line;
  const std::string_view old = pick(text, belongs, random);
  std::string fresh(pick(donor, belongs, random));
  if (choice == 0) fresh = kEdgeValues[random.up_to(kEdgeValues.size() - 1)];
  if (choice == 3) fresh.clear();
  if (choice == 4) fresh.append("\n").append(old);
  return std::string(text).replace(old.data() - text.data(), old.size(), fresh);
}

std::string_view view(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

size_t deliver(const std::string& text, uint8_t* out, size_t max_size) {
  const size_t size = std::min(text.size(), max_size);
  std::copy_n(text.begin(), size, out);
  return size;
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  Random random(seed);
  if (random.up_to(2) == 0) return LLVMFuzzerMutate(data, size, max_size);
  return deliver(mutate(view(data, size), view(data, size), random), data, max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor,
                                            size_t donor_size, uint8_t* out, size_t max_size,
                                            unsigned seed) {
  Random random(seed);
  return deliver(mutate(view(data, size), view(donor, donor_size), random), out, max_size);
}

}  // namespace heddle::fuzz
