#include <gmock/gmock.h>

#include "arch/program/widths.hpp"
#include "arch/reconvergence/policy.hpp"
#include "modules/messages/machine.hpp"
#include "runtime/bundled.hpp"
#include "runtime/config_file.hpp"
#include "runtime/hardware_cost.hpp"
#include "runtime/session/session_options.hpp"
#include "support/file.hpp"
#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ConfigFile : public testing::Test {
 protected:
  Config load(const std::string& text, const std::vector<std::string>& settings = {}) {
    return load_config(folder_.write("c.yaml", text), settings);
  }
  std::string error(const std::string& text, const std::vector<std::string>& settings = {}) {
    return input_error([&] { load(text, settings); });
  }

  Workspace folder_;
};

TEST_F(ConfigFile, LaterSourcesWin) {
  folder_.write("sub/base.yaml",
                "extends: minimal\nwarp: {width: 8, logical_width: 8}\nsm.schedulers: 2");
  folder_.write("sub/middle.yaml", "warp.width: 16\nextends: base.yaml");
  const Config config =
      load("extends: sub/middle.yaml\nwarp:\n  logical_width: 4", {"sm.schedulers = 3"});
  EXPECT_EQ(config[kSmCount], 1);
  EXPECT_EQ(config[kWarpWidth], 16);
  EXPECT_EQ(config[kLogicalWidth], 4);
  EXPECT_EQ(config[kSchedulersPerSm], 3);
}

TEST_F(ConfigFile, ValuesMayBeWrittenInManyWays) {
  EXPECT_EQ(
      config_as_yaml(load(
          "warp: {width: 0x10}\nscheduler: {policy: LRR}\nsm: {shared_memory: 64 KB}\nfetch:")),
      config_as_yaml(load("warp.width: 16\nscheduler.policy: lrr\nsm.shared_memory: 65536")));
}

TEST_F(ConfigFile, MistakesAreLocatedAndExplained) {
  EXPECT_THAT(error("\nwarp:\n  widht: 8"),
              AllOf(HasSubstr("c.yaml:3:3"), HasSubstr("did you mean 'warp.width'")));
  EXPECT_THAT(error("wrap: {width: 8}"), HasSubstr("did you mean 'warp.width'"));
  EXPECT_THAT(error("extend: v100"), HasSubstr("did you mean 'extends'"));
  EXPECT_THAT(error("extends: v10"),
              AllOf(HasSubstr("c.yaml:1:10"), HasSubstr("did you mean 'v100'")));
  EXPECT_THAT(error("gpu: {sm_count: 8O}"), AllOf(HasSubstr("c.yaml:1:17"), HasSubstr("not '8O'")));
  EXPECT_THAT(error("warp: {width: 48}"), HasSubstr("a power of two from 1 to 64"));
  EXPECT_THAT(error("warp: {width: [8, 16]}"), HasSubstr("must be a single value, not a list"));
  EXPECT_THAT(error("warp: {width:8}"), HasSubstr("space"));
  EXPECT_THAT(error("warp: 8"), HasSubstr("'warp' must be a map"));
  EXPECT_THAT(error("warp: {width: 8}\nwarp.width: 16"),
              AllOf(HasSubstr("c.yaml:2"), HasSubstr("duplicate key 'warp.width'")));
  EXPECT_THAT(error("", {"warp.width"}), HasSubstr("--set warp.width: expected KEY=VALUE"));
}

TEST_F(ConfigFile, ExtendsMayNeitherLoopNorGoOnForEver) {
  folder_.write("other.yaml", "extends: ./c.yaml");
  EXPECT_THAT(error("extends: other.yaml"), HasSubstr("cycle"));
  for (unsigned i = 0; i <= kMaxExtendsChain; ++i) {
    folder_.write(std::to_string(i) + ".yaml", "extends: " + std::to_string(i + 1) + ".yaml");
  }
  EXPECT_THAT(error("extends: 0.yaml"), HasSubstr("limit of 64 files"));
}

TEST_F(ConfigFile, EveryBundledConfigPrintsAsYamlThatLoadsAgain) {
  ASSERT_THAT(bundled_names(Bundle::config), testing::IsSupersetOf({"minimal", "v100"}));
  for (const std::string& name : bundled_names(Bundle::config)) {
    const Config original = load_config(name, {"warp.width=16"});
    const Config again = load(config_as_yaml(original));
    for (const Parameter* parameter : Parameter::all()) {
      EXPECT_EQ(again.value(*parameter), original.value(*parameter)) << parameter->key();
      EXPECT_NE(again.origin(*parameter), nullptr) << parameter->key();
    }
  }
}

TEST(SessionOptions, ReachAChildProcessUnchanged) {
  SessionOptions options;
  options.config = load_config("minimal");
  options.config_name = "a \"name\"\n";
  options.json = "out: #1.json";
  options.csv = "-";
  options.functional = true;
  options.trace = Trace::ocelot;
  options.sanitize = Sanitize::portable;
  options.max_cycles = 77;
  const SessionOptions child = SessionOptions::deserialize(options.serialize());
  EXPECT_EQ(config_as_yaml(child.config), config_as_yaml(options.config));
  EXPECT_EQ(child.config_name, options.config_name);
  EXPECT_EQ(child.json, absolute_path(options.json));
  EXPECT_EQ(child.csv, "-");
  EXPECT_TRUE(child.functional && !child.quiet);
  EXPECT_TRUE(child.trace == Trace::ocelot && child.sanitize == Sanitize::portable);
  EXPECT_EQ(child.max_cycles, 77);
}

TEST(HardwareCost, FollowsTheDocumentedFormulas) {
  Config config = Config::defaults();
  config.set("gpu.sm_count", "2").set("sm.registers", "1024").set("sm.max_threads", "256");
  config.set("reconvergence.policy", "ipdom");
  config.set("simt_stack.entries", "4").set("l1.size", "128KiB").set("l2.size", "1MiB");
  // 2 SMs have 16 warps, whose entries take 32 + 64 bits; each has one 32 x 32 crossbar.
  // LRU takes 3 bits for each of an L1's 1,024 lines, and 4 for each of L2's 8,192.
  EXPECT_THAT(hardware_costs(config),
              testing::ElementsAre(2 * 1024 * 32, 16 * 4 * 96, (2 * 128 + 1024) * 1024, 2 * 32 * 32,
                                   2 * 1024 * 3 + 8192 * 4));
  // An SM's schedulers share the tables of CCWS: 8 warps' scores and tags, and 3 bits a line.
  EXPECT_EQ(
      hardware_costs(Config(config).set("scheduler.policy", "ccws"))[4] - hardware_costs(config)[4],
      2 * (8 * (16 + 16 * 40) + 1024 * 3));
  config.set("memory.model", "flat").set("shuffle.scope", "scheduler");
  EXPECT_THAT(hardware_costs(config),
              testing::ElementsAre(testing::_, testing::_, 0, 8 * 32 * 32, 0));
  // A cached register has a tag of 8 bits, and 34 bits in each lane.
  config.set("register_file.cache_entries", "6");
  EXPECT_EQ(hardware_costs(config)[0], 2 * 1024 * 32 + 16 * 6 * (8 + 32 * 34));
}

TEST(HardwareCost, EveryReconvergencePolicyStatesItsOwnStorage) {
  // One warp of 16 lanes, with 4 entries and 20 registers.
  Config config = Config::defaults();
  config.set("gpu.sm_count", "1").set("sm.schedulers", "1").set("warp.width", "16");
  config.set("sm.max_threads", "16").set("sm.registers", "320").set("simt_stack.entries", "4");
  const std::map<std::string, uint64_t> bits = {{"none", 4 * 48},
                                                {"thread_frontier", 4 * 48 + 16},
                                                {"its", 4 * 64 + 16},
                                                {"ipdom", 4 * 80},
                                                {"dual_path", 4 * 80 + 48 + 20}};
  for (const Choice& policy : Registry<Reconvergence>::choices()) {
    config.set("reconvergence.policy", policy.name);
    EXPECT_EQ(hardware_costs(config)[1], bits.at(policy.name)) << policy.name;
  }
}

}  // namespace
}  // namespace heddle::test
