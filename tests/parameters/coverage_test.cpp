// A parameter that no test changes could be ignored by the model, and no one would know. Each needs
// a test that sets it, as "key=value", and shows what that does. Most stand beside their units'
// other tests, and this folder has the rest.
#include <gmock/gmock.h>

#include <filesystem>
#include <heddle/parameter.hpp>

#include "support/file.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

/// Whether `text` gives the parameter a value other than its default, or one that it computes.
/// Lists from which random machines are drawn do not count, since they show no one effect.
bool changes(std::string_view text, const Parameter& parameter) {
  const std::string start = parameter.key() + "=";
  for (size_t at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
    if (at == 0 || (text[at - 1] != '"' && text[at - 1] != ' ')) continue;
    std::string_view value = text.substr(at + start.size());
    value = value.substr(0, value.find_first_of("\" {"));
    try {
      if (value.empty() || parameter.parse(value) != parameter.default_value()) return true;
    } catch (const InputError&) {
      continue;  // A test of the error message.
    }
  }
  return false;
}

TEST(Coverage, OnlyASettingThatChangesTheParameterCounts) {
  const Parameter& ways = *Parameter::find("l1.ways");
  const auto quoted = [&](const std::string& rest) { return '"' + ways.key() + rest; };
  EXPECT_TRUE(changes(quoted("=2\""), ways));
  EXPECT_TRUE(changes(quoted("={}\""), ways));
  EXPECT_FALSE(changes(quoted("=8\""), ways));
  EXPECT_FALSE(changes(quoted("=many\""), ways));
  EXPECT_FALSE(changes(quoted("\", {\"1\", \"2\"}"), ways));
}

TEST(Coverage, SomeTestChangesEveryParameter) {
  constexpr uint64_t kMaxBytes = 1 << 20;
  std::string tests;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(source_directory() + "/tests")) {
    if (file.path().string().ends_with("_test.cpp")) tests += read_file(file.path(), kMaxBytes);
  }
  std::vector<std::string> untested;
  for (const Parameter* parameter : Parameter::all()) {
    if (!changes(tests, *parameter)) untested.push_back(parameter->key());
  }
  EXPECT_THAT(untested, testing::IsEmpty());
}

}  // namespace
}  // namespace heddle::test
