#include "support/yaml.hpp"

#include <gmock/gmock.h>

#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

YamlNode parse(const std::string& text) { return YamlNode::parse(text, "f.yaml"); }

std::string error_in(const std::string& text) {
  return input_error([&] { parse(text); });
}

TEST(Yaml, ADuplicateKeyNamesBothLines) {
  EXPECT_THAT(error_in("a:\n  b: 1\n  c: 2\n  b: 3\n"),
              AllOf(StartsWith("f.yaml:4:3: duplicate key 'b'"), HasSubstr("line 2")));
}

TEST(Yaml, OwnKeysBeatMergedOnesAndEarlierMergesBeatLater) {
  const YamlNode root = parse("a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc: {<<: [*a, *b], x: 5}");
  const YamlNode& merged = root.at("c");
  EXPECT_EQ(merged.entries().size(), 3);
  EXPECT_EQ(merged.at("x").text(), "5");
  EXPECT_EQ(merged.at("y").text(), "2");
  EXPECT_EQ(merged.at("z").text(), "4");
}

TEST(Yaml, AnAliasIsReportedUnderItsOwnKeyAndLine) {
  EXPECT_THAT(input_error([] { parse("a: &v text\nb: *v").at("b").whole_number(); }),
              StartsWith("f.yaml:2:4: 'b' must be a whole number"));
}

TEST(Yaml, NumbersAreReadWholeAndInDecimal) {
  const YamlNode root = parse("{a: 010, b: 0x20, c: 1e6, d: 128 KB, e: 8O, f: -1, g: 1.5}");
  EXPECT_EQ(root.at("a").whole_number(), 10);
  EXPECT_EQ(root.at("b").whole_number(), 32);
  EXPECT_EQ(root.at("c").whole_number(), 1'000'000);
  EXPECT_EQ(root.at("d").size(1 << 20), 131072);
  for (const char* key : {"e", "f", "g"})
    EXPECT_THROW(root.at(key).whole_number(), InputError) << key;
}

TEST(Yaml, AMissingValueIsBlamedOnItsKey) {
  EXPECT_EQ(input_error([] { parse("a:\n\n\nb: 1").at("a").text(); }),
            "f.yaml:1:1: 'a' must be a single value, not empty");
}

TEST(Yaml, AnUnknownKeyGetsASuggestion) {
  const auto check = [](const char* text) {
    return input_error([&] { parse(text).allow_keys({"grid", "block"}); });
  };
  EXPECT_EQ(check("grid: 1\nblokc: 2"), "f.yaml:2:1: unknown key 'blokc'; did you mean 'block'?");
  EXPECT_THAT(check("{grid:1}"), HasSubstr("needs a space"));
  EXPECT_THAT(check("threads: 1"), HasSubstr("expected grid or block"));
}

TEST(Yaml, WhatWouldBeMisreadIsRefused) {
  EXPECT_THAT(error_in("a:\n\tb: 1\n"), StartsWith("f.yaml:2: this line is indented with a tab"));
  EXPECT_THAT(error_in("a: 1\n---\na: 2\n"), StartsWith("f.yaml:3:1: a second YAML document"));
  EXPECT_THAT(error_in("a:\n\u00a0\u00a0b: 1"), HasSubstr("no-break space"));
  EXPECT_THAT(error_in("a:\u00a01"), HasSubstr("no-break space"));
  EXPECT_THAT(error_in("```yaml\na: 1\n```"), HasSubstr("code fence"));
  EXPECT_THAT(error_in("a: !include b.yaml"), HasSubstr("unknown tag '!include'"));
  EXPECT_THAT(error_in("a: &a [*a]"), HasSubstr("inside its anchor"));
  EXPECT_THAT(error_in("[1]: 2"), HasSubstr("a key must be a name"));
  EXPECT_THAT(error_in("{a: 1},"), HasSubstr("bad YAML"));
  EXPECT_THAT(error_in("a: [1, 2\nb: 3"), HasSubstr("bad YAML"));
  EXPECT_EQ(parse("---\na: 1\n...\n---\n").at("a").text(), "1");
}

TEST(Yaml, AliasesCannotExpandWithoutBound) {
  std::string text = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 30; ++level) {
    const std::string name = "a" + std::to_string(level);
    text.append(name).append(": &").append(name).append(" [");
    for (int i = 0; i < 10; ++i) text += "*a" + std::to_string(level - 1) + ", ";
    text += "]\n";
  }
  EXPECT_THAT(error_in(text), HasSubstr("limit of 2,000,000 values"));
}

TEST(Yaml, NestingHasALimit) {
  EXPECT_EQ(error_in(std::string(64, '[') + std::string(64, ']')), "no error");
  EXPECT_THAT(error_in(std::string(65, '[') + std::string(65, ']')), HasSubstr("64 levels"));
  EXPECT_THAT(error_in(std::string(4'000'000, '[')), HasSubstr("64 levels"));
}

TEST(Yaml, QuotedTextReadsBack) {
  for (const std::string text : {"", "null", "a: b # c", "\"\\\n\t", "*é&", " x "}) {
    EXPECT_EQ(parse(yaml_quoted(text)).text(), text);
  }
}

TEST(Yaml, ExtensionKeysHoldAnchorsAndVanish) {
  const Workspace folder;
  const YamlNode root = YamlNode::load(folder.write("a.yaml", "x-size: &n 7\ncount: *n"));
  ASSERT_EQ(root.entries().size(), 1);
  EXPECT_EQ(root.at("count").whole_number(), 7);
}

}  // namespace
}  // namespace heddle::test
