// libFuzzer's way into a target.
#include <cstddef>
#include <cstdint>
#include <heddle/error.hpp>

#include "tests/fuzz/target.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    heddle::fuzz::read_input({reinterpret_cast<const char*>(data), size});
  } catch (const heddle::InputError&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
