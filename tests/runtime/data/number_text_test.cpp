// A data file of printed numbers is refused, whatever it is called.
#include <gmock/gmock.h>

#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using namespace std::string_literals;

ShellResult check(const std::string& bytes, const std::string& buffer) {
  const Workspace folder;
  folder.write("t.dat", bytes);
  folder.write("k.ptx", ".version 7.0\n.target sm_70\n.address_size 64\n.entry k() { ret; }\n");
  folder.write("w.yaml", "ptx: k.ptx\nlaunches: {kernel: k}\nbuffers:\n  t: {" + buffer + "}\n");
  return folder.shell("heddle check w.yaml");
}

TEST(NumberText, IsRefusedAsInputAndAsExpectation) {
  for (const std::string& text :
       {"1 2 3 4\n"s, "1.5,-2e3\r\n3,nan\r\n"s, "3.25"s, "# température, not numbers\n10\n20\n"s,
        "x;y\n1;2\n3;4\n"s, "[[1, 2], [3, 4]]"s, "\xef\xbb\xbf"s + "1\t20\n",
        "\xff\xfe"s + "1\0 \0002\0"s}) {
    for (const std::string key : {"init", "expect"}) {
      const ShellResult result = check(text, "type: f32, " + key + ": {file: t.dat}");
      EXPECT_EQ(result.status, 2) << text;
      EXPECT_THAT(result.err, testing::ContainsRegex("w.yaml:4.*t.dat' is a text of numbers"))
          << text;
    }
  }
}

TEST(NumberText, IsNotSeenInBinaryDataWordsOrBytes) {
  for (const std::string& bytes :
       {"1\0\0\0 \0\0\0002\0\0\0"s, "11111111"s, "ACGT TTGACA\n"s, "    "s}) {
    EXPECT_EQ(check(bytes, "type: u32, init: {file: t.dat}").status, 0) << bytes;
  }
  EXPECT_EQ(check("1 2 3 4\n", "type: u8, init: {file: t.dat}").status, 0);
}

}  // namespace
}  // namespace heddle::test
