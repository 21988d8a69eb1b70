// What `heddle exec` records, reports and exits with, above all when things go wrong.
#include <nlohmann/json.hpp>
#include <random>

#include "apps/cudart/shared/fat_binary.hpp"
#include "tests/apps/cudart/toolkit.hpp"

namespace heddle::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Exec : public CudaTest {
 protected:
  ShellResult play(const std::string& scenario, const std::string& options = "") {
    return exec(options, scenarios() + " " + scenario);
  }

  json record(const std::string& file = "out.json") const { return json::parse(folder.read(file)); }

  /// The scenarios' file, and where its fat binary with PTX starts.
  std::pair<std::string, size_t> program_bytes() {
    shell("cp " + scenarios() + " app");
    const std::string bytes = folder.read("app");
    size_t at = 0;
    do {
      at = bytes.find("\x50\xed\x55\xba", at + 1);
    } while (cudart::FatBinary(std::string_view(bytes).substr(at)).ptx_for(0) == nullptr);
    return {bytes, at};
  }
};

TEST_F(Exec, TheRecordHasEachLaunchByItsSourceNameAndRepeats) {
  const ShellResult ran = play("launches");
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.out, "6 203\n");
  EXPECT_THAT(ran.err, HasSubstr("Cycles"));
  json first = record();
  ASSERT_EQ(first["kernels"].size(), 4);
  EXPECT_THAT(first["kernels"][0]["name"], HasSubstr("demo::add<2>"));
  play("launches");
  json second = record();
  first.erase("host");
  second.erase("host");
  EXPECT_EQ(first, second);
}

TEST_F(Exec, TheRecordIsWrittenHoweverTheProgramEnds) {
  for (const auto& [scenario, exit_status, status] : {std::tuple("exit", 7, "ok"),
                                                      {"_exit", 8, "ok"},
                                                      {"abort", 134, "invalid"},
                                                      {"interrupt", 130, "interrupted"},
                                                      {"nothing", 0, "invalid"}}) {
    shell("rm -f out.json");
    EXPECT_EQ(play(scenario).status, exit_status) << scenario;
    EXPECT_EQ(record()["kernels"].size(), exit_status == 0 ? 0 : 1) << scenario;
    EXPECT_EQ(record()["status"], status) << scenario;
    if (record()["status"] != "ok") continue;
    EXPECT_EQ(record()["findings"][0]["message"],
              "the program exited with status " + std::to_string(exit_status));
  }
}

TEST_F(Exec, AnOutputThatFailsDoesNotCostTheOthers) {
  const ShellResult ran = play("launches", "--csv /dev/full --html page.html");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("cannot write '/dev/full'"));
  EXPECT_EQ(shell("test -s out.json && test -s page.html").status, 0);
}

TEST_F(Exec, EachProgramOfAScriptGetsARecord) {
  folder.write("both.sh", "mkdir elsewhere; cd elsewhere; " + scenarios() + " launches; " +
                              scenarios() + " far");
  EXPECT_EQ(exec("", "sh both.sh").status, 3);
  EXPECT_EQ(record()["kernels"].size(), 4);
  EXPECT_EQ(record("out.2.json")["status"], "fault");
}

TEST_F(Exec, ABadAddressIsAStickyErrorAndAReport) {
  const ShellResult ran = play("far");
  EXPECT_EQ(ran.status, 3);
  EXPECT_EQ(
      ran.out,
      "sync: cudaErrorIllegalAddress\nlater: cudaErrorIllegalAddress\nafter reset: cudaSuccess\n");
  EXPECT_THAT(ran.err, AllOf(ContainsRegex("fault: scenarios\\.[0-9]+\\.ptx:[0-9]+: 4-byte"),
                             HasSubstr("kernel poke,"), HasSubstr("thread (0,0,0)")));
  EXPECT_EQ(record()["status"], "fault");
}

TEST_F(Exec, AHangExitsWith3AndAnAssertionWithTheProgramsOwnStatus) {
  const ShellResult hang = play("hang", "--max-cycles 50000");
  EXPECT_EQ(hang.status, 3);
  EXPECT_THAT(hang.out, HasSubstr("sync: cudaErrorLaunchTimeout"));
  const ShellResult assertion = play("assert");
  EXPECT_EQ(assertion.status, 0);
  EXPECT_THAT(assertion.out, HasSubstr("sync: cudaErrorAssert"));
  EXPECT_THAT(assertion.err, HasSubstr("Assertion `value == 1` failed"));
}

TEST_F(Exec, ANearMissWarnsOnceAndFailsOnlyTheSanitizer) {
  const ShellResult ran = play("near");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("neighbour intact\nsync: cudaSuccess"));
  EXPECT_THAT(ran.err, HasSubstr("warning"));
  EXPECT_EQ(ran.err.find("past the end"), ran.err.rfind("past the end"));
  EXPECT_EQ(play("near", "--sanitize").status, 1);
  EXPECT_EQ(record()["findings"][0]["kind"], "near_miss");
}

TEST_F(Exec, KernelsAreChargedTheRegistersThatPtxasGaveThem) {
  const ShellResult ran =
      shell(R"sh("$NVCC" -arch=sm_75 -cubin -Xptxas -v "$SOURCE/tests/programs/scenarios.cu" 2>&1 |
      sed -n '/entry function.*walk/,$s/.*Used \([0-9]*\) registers.*/\1/p' | head -1)sh");
  play("launches");
  EXPECT_EQ(record()["kernels"][3]["registers_per_thread"].dump() + "\n", ran.out);
}

TEST_F(Exec, OnlyTheChosenLaunchesAreTimed) {
  const auto timed = [&](const std::string& options) {
    EXPECT_EQ(play("launches", options).out, "6 203\n");
    std::string marks;
    for (const json result = record(); const json& kernel : result["kernels"])
      marks += kernel["timed"] == true ? 'T' : '-';
    return marks;
  };
  EXPECT_EQ(timed("--time-kernel 'wa*'"), "---T");
  EXPECT_EQ(timed("--time-launches 0,2-"), "T-TT");
  EXPECT_EQ(timed("--time-kernel demo::add --time-launches 1-3"), "-TT-");
  EXPECT_THAT(play("launches", "--time-kernel walk --time-kernel nonesuch").err,
              HasSubstr("no launch matched --time-kernel 'nonesuch'"));
  EXPECT_THAT(play("launches", "--time-launches 0,4").err, HasSubstr("the last is 3"));
  EXPECT_THAT(play("launches", "--time-kernel walk --time-launches 0").err,
              HasSubstr("matched both"));
  for (const std::string range : {"1-x", "3-2", "x", "1,,2"}) {
    EXPECT_EQ(play("launches", "--time-launches " + range).status, 2) << range;
  }
}

TEST_F(Exec, ACapturedLaunchReplaysWithItsPointersAndConstants) {
  ASSERT_EQ(play("launches", "--capture 'saved here'").status, 0);
  const json original = record();
  EXPECT_EQ(shell("cd 'saved here' && ls *.yaml").out, "0-demo__add.yaml\n3-walk.yaml\n");
  EXPECT_THAT(folder.read("saved here/3-walk.yaml"), HasSubstr("expect"));
  for (const auto& [file, launch] : {std::pair("0-demo__add", 0), {"3-walk", 3}}) {
    const ShellResult ran =
        shell(std::string("heddle run --json out.json saved*/") + file + ".yaml");
    EXPECT_EQ(ran.status, 0) << ran;
    EXPECT_EQ(record()["total"]["thread_instructions"],
              original["kernels"][launch]["thread_instructions"]);
  }
}

TEST_F(Exec, AProgramThatCannotBeSimulatedIsRefusedWithTheFlagToUse) {
  const std::string linked_statically = compiled({"workloads/chase/chase.cu"}, "");
  folder.write("hidden.sh", linked_statically);
  const std::string without_ptx =
      compiled({"workloads/chase/chase.cu"}, "-cudart shared -arch=compute_80 -code=sm_80");
  for (const auto& [program, advice] :
       {std::pair<std::string, std::string>(linked_statically, "-cudart shared"),
        {"sh hidden.sh", "-cudart shared"},
        {without_ptx, "-gencode arch=compute_80,code=compute_80"},
        {"./missing", "no program"}}) {
    const ShellResult ran = exec("", program);
    EXPECT_EQ(ran.status, 2) << program;
    EXPECT_EQ(ran.out, "");
    EXPECT_THAT(ran.err, HasSubstr(advice));
  }
}

TEST_F(Exec, ADamagedFatBinaryIsAnErrorBeforeTheStartOrAtFirstUse) {
  auto [bytes, start] = program_bytes();
  bytes[start + 13] = '\x7f';  // The size of the entries.
  folder.write("app", bytes);
  for (const char* command : {"./app launches", "sh -c './app launches'"}) {
    shell("chmod +x app");
    const ShellResult ran = exec("", command);
    EXPECT_EQ(ran.status, 2) << ran;
    EXPECT_THAT(ran.err, HasSubstr("damaged"));
  }
}

TEST_F(Exec, AKernelThatCannotLoadIsAFaultInTheRecordAndAnErrorInASweep) {
  const std::string program = compiled({"tests/programs/unsupported.cu"});
  const ShellResult ran = exec("", program);
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr(": fault (bad_input)"));
  EXPECT_EQ(record()["status"], "fault");
  EXPECT_EQ(record()["fault"]["kind"], "bad_input");
  EXPECT_THAT(record()["fault"]["message"], HasSubstr("textures"));
  EXPECT_GT(record()["fault"]["line"], 0);
  EXPECT_EQ(record()["kernels"].size(), 1U);

  folder.write("s.yaml", "{config: minimal, workloads: [{exec: [" + program + "]}]}");
  EXPECT_THAT(shell("heddle sweep s.yaml --out out").err,
              ContainsRegex("heddle: error: unsupported at .*textures"));
}

TEST_F(Exec, APlugInReachesAProgramThatRunsElsewhere) {
  shell("cp \"$BUILD/examples/take_turns.so\" turns.so");
  const ShellResult ran = exec(
      "--plugin turns.so --plugin \"$BUILD/examples/mask_log.so\" "
      "--set scheduler.policy=take_turns --set scheduler.quantum=2",
      "env -C / " + scenarios() + " launches");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("divergent branches"));
  EXPECT_EQ(record()["config"]["scheduler"]["policy"], "take_turns");
  EXPECT_EQ(record()["config"]["scheduler"]["quantum"], 2);
}

TEST_F(Exec, NoDamageToAFatBinaryDoesMoreThanThrow) {
  const auto [bytes, start] = program_bytes();
  const std::string whole =
      bytes.substr(start, cudart::FatBinary(std::string_view(bytes).substr(start)).size);
  const cudart::FatBinary intact(whole);
  const auto ptx_header =
      static_cast<size_t>(intact.ptx_for(0)->payload.data() - whole.data()) - 80;
  std::mt19937 random(3);
  unsigned refused = 0;
  for (unsigned trial = 0; trial < 500; ++trial) {
    std::string damaged = whole;
    damaged[(trial % 2 == 0 ? 0 : ptx_header) + random() % 96] = static_cast<char>(random());
    if (trial % 10 == 0) damaged.resize(random() % whole.size());
    try {
      for (const cudart::FatBinary binary(damaged); const auto& entry : binary.entries)
        entry.contents();
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace heddle::test
