// A program whose blocks wait for one another has one record, however it is simulated.
#include <nlohmann/json.hpp>

#include "tests/apps/cudart/toolkit.hpp"

namespace heddle::test {
namespace {

using nlohmann::json;

class Cooperation : public CudaTest {
 protected:
  /// The program's output, and its record without what describes the host or the way.
  json outcome(const std::string& options) {
    const ShellResult ran =
        exec("--config a100 --set gpu.sm_count=9 " + options,
             compiled({"tests/programs/cooperation.cu"}, "-cudart shared -arch=sm_80"));
    EXPECT_EQ(ran.status, 0) << options << ran;
    EXPECT_THAT(ran.out, testing::MatchesRegex("([0-8] ){9}PASS\n")) << options;
    json record = json::parse(folder.read("out.json"));
    record.erase("host");
    record.at("config").erase("simulator");
    return {{"output", ran.out}, {"record", record}};
  }

  void expect_one_outcome(const std::string& mode, const std::vector<std::string>& ways) {
    const json want = outcome(mode + "--threads 1");
    for (const std::string& way : ways) {
      EXPECT_EQ(json::diff(want, outcome(mode + way)).dump(), "[]") << way;
    }
  }
};

TEST_F(Cooperation, TimedRunsAgree) {
  expect_one_outcome(
      "", {"--threads 2", "--threads 3", "--threads 8", "--set simulator.run_ahead=false",
           "--set simulator.process_per_unit=true"});
}

TEST_F(Cooperation, FunctionalRunsAgree) {
  expect_one_outcome("--functional ", {"--threads 2", "--threads 3", "--threads 8"});
}

}  // namespace
}  // namespace heddle::test
