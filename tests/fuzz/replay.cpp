// Stands in for libFuzzer in an ordinary build: gives a target the files on the command line. A
// file with the text "refused: CAUSE" on a line must be refused for that cause; any other must
// load.
#include <fmt/format.h>

#include <span>

#include "support/file.hpp"
#include "tests/fuzz/target.hpp"

namespace heddle::fuzz {
namespace {

std::string expected_cause(const std::string& bytes) {
  constexpr std::string_view kLabel = "refused: ";
  const size_t label = bytes.find(kLabel);
  if (label == std::string::npos) return "";
  const size_t start = label + kLabel.size();
  return bytes.substr(start, bytes.find('\n', start) - start);
}

bool replay(const char* path) {
  const std::string bytes = read_file(path, kMaxPtxBytes);
  const std::string expected = expected_cause(bytes);
  try {
    read_input(bytes);
  } catch (const InputError& error) {
    fmt::print("{}: {}\n", path, error.cause());
    return !expected.empty() && error.cause().find(expected) != std::string::npos;
  }
  fmt::print("{}: loads\n", path);
  return expected.empty();
}

}  // namespace
}  // namespace heddle::fuzz

int main(int argc, char** argv) {
  bool passed = argc > 1;
  for (const char* path : std::span(argv + 1, argv + argc)) {
    if (heddle::fuzz::replay(path)) continue;
    fmt::print("{}: FAILED\n", path);
    passed = false;
  }
  return passed ? 0 : 1;
}
