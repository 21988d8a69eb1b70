// The report and the traces of a CUDA program, which writes them from its own process.
#include <nlohmann/json.hpp>

#include "tests/apps/cudart/toolkit.hpp"

namespace heddle::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class ExecViews : public CudaTest {};

TEST_F(ExecViews, TheReportAndTheTracesFollowTheirLimits) {
  const ShellResult ran = exec(
      "--html page.html --chrome-trace trace.json --konata log --vcd wave.vcd --trace-launch 2",
      scenarios() + " launches");
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(ran.out, "6 203\n");
  const json record = json::parse(folder.read("out.json"));
  EXPECT_EQ(record["warp_steps"]["launch"], 2);
  EXPECT_EQ(shell("heddle report out.json -o again.html && cmp page.html again.html").status, 0);

  const std::string issued = record["kernels"][2]["issue_slots"]["issued"].dump() + "\n";
  EXPECT_EQ(shell(R"(grep -c '"cat":"issue"' trace.json)").out, issued);
  EXPECT_EQ(shell("grep -c ^R log").out, issued);
  EXPECT_THAT(folder.read("wave.vcd"), HasSubstr("$scope module slot0"));
}

}  // namespace
}  // namespace heddle::test
