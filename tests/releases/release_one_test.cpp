// What users stored with release one, or wrote against it, opens whole.
#include <gmock/gmock.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "tests/harness/paths.hpp"
#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class ReleaseOne : public testing::Test, protected Workspace {
 protected:
  void SetUp() override { succeed("cp -r '" + source_directory() + "'/tests/releases/1/* ."); }

  std::string succeed(const std::string& command) const {
    const ShellResult result = shell("BUILD='" + build_directory() + "'\n" + command);
    EXPECT_EQ(result.status, 0) << command << result;
    return result.out;
  }

  /// Today's record of the run that release one recorded.
  json run_again() const {
    return json::parse(succeed("heddle run workload/scale.yaml --config config.yaml --json -"));
  }
};

TEST_F(ReleaseOne, EveryKeyOfAConfigKeepsItsValue) {
  const json now = run_again()["config"].flatten();
  const json then = json::parse(read("record.json"))["config"].flatten();
  ASSERT_GT(then.size(), 100);
  for (const auto& [key, value] : then.items()) EXPECT_EQ(now.value(key, json()), value) << key;
}

TEST_F(ReleaseOne, AWorkloadMeetsItsExpectationsAndSavesItsArray) {
  EXPECT_EQ(run_again()["status"], "ok");
  EXPECT_EQ(read("workload/out.npy"), read("workload/want.npy"));
}

TEST_F(ReleaseOne, ACaptureReplaysAndStillChecksItsResult) {
  succeed("heddle run capture/0-parse.yaml");
  succeed("for f in capture/0-parse/*.after.bin; do printf x | dd of=$f conv=notrunc; done");
  EXPECT_EQ(shell("heddle run capture/0-parse.yaml").status, 1);
}

TEST_F(ReleaseOne, ARecordStillHasEveryFieldThatItHad) {
  const json now = run_again();
  const json then = json::parse(read("record.json"));
  const auto expect_fields = [](const auto& self, const json& old, const json& fresh) -> void {
    for (const auto& [key, value] : old.items()) {
      ASSERT_TRUE(fresh.contains(key)) << key;
      if (value.is_object()) self(self, value, fresh[key]);
    }
  };
  expect_fields(expect_fields, then, now);
  expect_fields(expect_fields, then["kernels"][0], now["kernels"][0]);
}

TEST_F(ReleaseOne, DiffAndReportReadARecord) {
  write("now.json", run_again().dump());
  const std::string cycles = json::parse(read("record.json"))["total"]["cycles"].dump();
  EXPECT_THAT(succeed("heddle diff record.json now.json | tr -d ,"), HasSubstr(cycles));
  succeed("heddle report record.json -o page.html");
  EXPECT_THAT(read("page.html"), HasSubstr("\"cycles\":" + cycles));
}

TEST_F(ReleaseOne, TheSchemasAcceptItsFiles) {
  if (shell("type yq /usr/bin/jsonschema").status != 0) {
    ASSERT_EQ(std::getenv("CI"), nullptr) << "there is no validator";
    GTEST_SKIP() << "this test needs the packages in .ci/packages/schema.txt";
  }
  succeed(R"(set -e
      check() { yq . "$2" >it.json; /usr/bin/jsonschema -i it.json "$BUILD/share/heddle/schemas/$1.json"; }
      check record record.json
      check config config.yaml
      check workload workload/scale.yaml
      check workload capture/0-parse.yaml)");
}

TEST_F(ReleaseOne, APlugInAndAProgramBuildAndRun) {
  EXPECT_EQ(succeed("heddle run workload/scale.yaml --quiet --plugin \"$BUILD/tests/libmine.so\" "
                    "--set scheduler.policy=skipping --set scheduler.skip=1"),
            "8 of 32 lanes stored\n8 of 32 lanes stored\n");
  EXPECT_EQ(succeed("\"$BUILD/tests/driver\""), "9 at an efficiency of 1\n");
}

}  // namespace
}  // namespace heddle::test
