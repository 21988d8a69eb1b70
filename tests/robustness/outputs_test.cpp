// Every output replaces its file whole or not at all, and a bad path is reported before the run.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>

#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

/// Commands that write the file {0}, whose name ends in .vcd. With k = endless they would not end.
constexpr std::array kRuns = {"heddle run $k --json {0}",   "heddle run $k --csv {0}",
                              "heddle run $k --html {0}",   "heddle run $k --chrome-trace {0}",
                              "heddle run $k --konata {0}", "heddle run $k --vcd {0}"};

class Outputs : public testing::Test {
 protected:
  Outputs() {
    folder_.write("count.ptx", R"(.version 8.0
      .address_size 64
      .entry k(.param .u64 data, .param .u64 trips) { .reg .b64 %n; .reg .pred %p;
        ld.param.u64 %n, [trips]; again: sub.u64 %n, %n, 1; setp.ne.u64 %p, %n, 0; @%p bra again; })");
  }

  /// $k is a short kernel, and $long one that runs for years.
  ShellResult shell(const std::string& command) const {
    return folder_.shell(R"(ulimit -c 0 -t 60; set -f; run="count.ptx --config minimal -q --arg"
      k="$run u8[1] --arg 100"; long="$run u8[1] --arg 1e15"
      )" + command);
  }

  static std::vector<std::string> commands(const std::string& file) {
    std::vector<std::string> all = {fmt::format(
        "heddle run $run '{{type: u8, count: 9000, save: {}}}' --arg ${{trips:-1}}", file)};
    for (const char* command : kRuns) all.push_back(fmt::format(fmt::runtime(command), file));
    return all;
  }

  Workspace folder_;
};

TEST_F(Outputs, TheOldFileIsReplacedAndNeverWrittenInto) {
  std::vector<std::string> all = commands("out.vcd");
  all.emplace_back("heddle run $k --json r.json; heddle report r.json -o out.vcd");
  for (const std::string& command : all) {
    const ShellResult result =
        shell("rm -f out.vcd; echo old >out.vcd; ln -f out.vcd reader; " + command);
    EXPECT_EQ(result.status, 0) << command << "\n" << result;
    EXPECT_EQ(folder_.read("reader"), "old\n") << command;
    EXPECT_GT(folder_.read("out.vcd").size(), 100) << command;
  }
  EXPECT_EQ(shell("ls -A").out, "count.ptx\nout.vcd\nr.json\nreader\n");
}

TEST_F(Outputs, ADiskThatFillsLeavesTheOldFileAndNoOther) {
  for (const std::string& command : commands("out.vcd")) {
    const ShellResult result = shell("echo old >out.vcd; trap '' XFSZ; ulimit -f 1; " + command);
    EXPECT_EQ(result.status, 2) << command << "\n" << result;
    EXPECT_THAT(result.err, HasSubstr("cannot write 'out.vcd'")) << command;
    EXPECT_EQ(shell("cat out.vcd; ls -A").out, "old\ncount.ptx\nout.vcd\n") << command;
  }
}

TEST_F(Outputs, ARunThatIsKilledLeavesTheOldTraces) {
  const ShellResult result = shell(R"(for file in a b c.vcd; do echo old >$file; done
    heddle run $long --chrome-trace a --konata b --vcd c.vcd &
    await "grep -qE '^wchar: [0-9]{7}' /proc/$!/io" && kill -KILL $! && cat a b c.vcd)");
  EXPECT_EQ(result.out, "old\nold\nold\n") << result;
}

TEST_F(Outputs, APathThatCannotBeWrittenIsReportedFirst) {
  folder_.write("w.yaml", "ptx: count.ptx\nlaunches: [{args: [0, 1e15]}]");
  folder_.write("s.yaml", "workloads: [w.yaml]");
  for (const char* path : {"missing/out.vcd", "count.ptx/out.vcd", "/proc/out.vcd"}) {
    std::vector<std::string> all = commands(path);
    all.push_back(fmt::format("heddle exec --json {} -- sleep 1000", path));
    all.push_back(fmt::format("heddle validate --plot {}", path));
    for (const std::string& command : all) {
      const ShellResult result = shell("k=$long; trips=1e15; " + command);
      EXPECT_EQ(result.status, 2) << command;
      EXPECT_THAT(result.err, HasSubstr(fmt::format("cannot write '{}'", path))) << command;
    }
  }
  for (const char* command :
       {"heddle sweep s.yaml --out w.yaml/out", "heddle exec --capture w.yaml/out -- sleep 1000"})
    EXPECT_THAT(shell(command).err, HasSubstr("cannot make the folder 'w.yaml/out"));
}

TEST_F(Outputs, NoOutputReplacesAnotherOrTheExpectedResults) {
  folder_.write("want.bin", "x");
  EXPECT_THAT(
      shell("heddle run $run '{type: u8, expect: {file: want.bin}, save: ./want.bin}' --arg 1").err,
      HasSubstr("saving would overwrite the input 'want.bin'"));
  EXPECT_THAT(
      shell(
          "heddle run $run '{type: u8, count: 1, save: a}' --arg '{type: u8, count: 1, save: ./a}'")
          .err,
      HasSubstr("two buffers are saved to"));
  EXPECT_THAT(shell("heddle run $run '{type: u8, count: 1, save: a}' --arg 1 --json ./a").err,
              HasSubstr("--json and the 'save' of buffer 'arg0' cannot both write"));
  EXPECT_THAT(shell("ln -s later link; heddle run nested_branch --json link --csv later").err,
              HasSubstr("cannot both write"));
}

TEST_F(Outputs, ABufferThatCannotBeSavedCostsNoOther) {
  folder_.write("w.yaml", R"(ptx: count.ptx
buffers: {a: {type: u8, count: 1, save: /dev/full}, b: {type: u8, count: 3, save: b}}
launches: [{kernel: k, args: [a, 1]}])");
  const ShellResult result = shell("heddle run w.yaml --config minimal");
  EXPECT_EQ(result.status, 2);
  EXPECT_EQ(folder_.read("b").size(), 3U) << result;
}

TEST_F(Outputs, NoOutputReplacesAConfigOrAnArgumentsFile) {
  folder_.write("base.yaml", "extends: minimal");
  folder_.write("mine.yaml", "extends: base.yaml");
  folder_.write("in.bin", "\x01");
  for (const char* command :
       {"heddle run count.ptx --config mine.yaml --arg 'u8[1]' --arg 1 --json base.yaml",
        "heddle run count.ptx --config mine.yaml --arg '{type: u8, count: 1, save: mine.yaml}' "
        "--arg 1",
        "heddle run count.ptx --config mine.yaml --arg '{type: u8, count: 1, save: base.yaml}' "
        "--arg 1",
        "heddle run $run '{type: u8, init: {file: in.bin}}' --arg 1 --csv in.bin",
        "heddle exec --config mine.yaml --totals base.yaml -- true"}) {
    const ShellResult result = shell(command);
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_THAT(result.err, HasSubstr("would overwrite the input")) << command;
  }
}

}  // namespace
}  // namespace heddle::test
