// Programs whose work outlives their calls, and what their records show.
#include "tests/apps/cudart/toolkit.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;

class Streams : public CudaTest {
 protected:
  /// With a cycle for each nanosecond.
  ShellResult play(const std::string& scene, const std::string& options = "") {
    return exec("--set clock.core_mhz=1000 " + options,
                compiled({"tests/programs/streams.cu"}) + " " + scene);
  }
  std::string children() {
    return compiled({"tests/programs/children.cu"}, "-cudart shared -rdc=true");
  }
  std::string jq(const std::string& filter) const {
    return shell("jq -cj '" + filter + "' out.json").out;
  }
  long number(const std::string& filter) const { return std::stol(jq(filter)); }
};

TEST_F(Streams, RandomWorkKeepsCudasOrderAndNoOther) {
  const ShellResult ran = play("", "--set host.patience=100");
  EXPECT_EQ(ran.out, "PASS\n") << ran;
  EXPECT_EQ(jq(".status"), "ok");
}

TEST_F(Streams, FourKernelsInFourStreamsTakeTheTimeOfOne) {
  play("naps 1");
  const long one = number(".total.cycles");
  const ShellResult ran = play("naps 4");
  EXPECT_NEAR(number(".total.cycles"), one, 0.01 * one);
  EXPECT_EQ(std::stol(ran.out), number(".total.cycles"));
  EXPECT_EQ(jq("[.kernels[] | [.stream, .start_cycle, .end_cycle - .cycles]]"),
            "[[1,0,0],[2,0,0],[3,0,0],[4,0,0]]");
  EXPECT_THAT(ran.err, HasSubstr("Launches overlapped"));
}

TEST_F(Streams, TheRecordDoesNotDependOnTheHostsSpeed) {
  const std::string quick = play("naps 3 0").out;
  const std::string record = jq("del(.host)");
  EXPECT_EQ(play("naps 3 100000").out, quick);
  EXPECT_EQ(jq("del(.host)"), record);

  // Unless the device has had to assume that the host was waiting for it.
  play("naps 2 300000", "--set host.patience=10");
  EXPECT_EQ(jq("[.findings[].kind]"), R"(["host_paced"])");
}

TEST_F(Streams, CallsCostTheirFixedTime) {
  play("naps 3", "--set host.call_time=500");
  // An event is recorded first.
  EXPECT_EQ(jq("[.kernels[].start_cycle]"), "[1000,1500,2000]");
  // The nap ends after some 22 microseconds.
  EXPECT_THAT(play("naps 1", "--set host.query_time=10000").out, EndsWith(" 2 polls\n"));
}

TEST_F(Streams, CopiesRunBesideEachOtherAndBesideKernels) {
  // At 12 GB/s each takes 10 microseconds.
  EXPECT_EQ(play("copies").out, "10 us\n");
  EXPECT_EQ(play("copies", "--set host.copy_engines=1").out, "20 us\n");
  // An upload of twice their size comes first, and the one engine takes all three in turn.
  EXPECT_EQ(jq("[.copies[] | [.kind, .stream, .bytes, .start_cycle, .end_cycle]]"),
            R"([["to_device",0,240000,0,20000],["to_device",1,120000,20000,30000],)"
            R"(["from_device",2,120000,30000,40000]])");
}

TEST_F(Streams, AHigherPriorityEndsFirst) {
  play("priorities");
  EXPECT_LT(number(".kernels[1].end_cycle"), number(".kernels[0].end_cycle"));
}

TEST_F(Streams, EveryCallMeansTheSameDefaultStream) {
  for (const char* flags : {"-cudart shared", "-cudart shared -default-stream per-thread"}) {
    const ShellResult ran =
        exec("", compiled({"tests/programs/streams.cu"}, flags) + " default_stream");
    EXPECT_EQ(ran.status, 0) << flags << ran;
  }
}

TEST_F(Streams, EachThreadMayHaveADefaultStreamOfItsOwn) {
  play("threads");
  EXPECT_GT(number(".total.cycles"), 40'000);
  exec("--set clock.core_mhz=1000",
       compiled({"tests/programs/streams.cu"}, "-cudart shared -default-stream per-thread") +
           " threads");
  EXPECT_LT(number(".total.cycles"), 25'000);
}

TEST_F(Streams, WorkThatNobodyWaitsForIsStillRecorded) {
  EXPECT_EQ(play("unawaited").status, 0);
  EXPECT_EQ(jq("[.status, (.kernels | length)]"), R"(["ok",1])");
}

TEST_F(Streams, AKernelThatWaitsForTheNextInItsStreamIsExplained) {
  const ShellResult ran = play("same_stream");
  EXPECT_EQ(ran.out, "");
  EXPECT_THAT(ran.err, AllOf(HasSubstr("livelock"), HasSubstr("cudaMalloc #1")));
}

TEST_F(Streams, AWaitForAValueThatNeverComesIsExplained) {
  folder.write("never.cu", R"(#include <cuda.h>
      int main(int count, char**) {
        void* word;
        cudaMalloc(&word, 4);
        cuStreamWaitValue32(nullptr, (CUdeviceptr)word, 1, CU_STREAM_WAIT_VALUE_EQ);
        return count > 1 && cudaDeviceSynchronize() != cudaErrorLaunchTimeout ? 9 : 0;
      })");
  ASSERT_EQ(shell("heddle nvcc never.cu -lcuda -o never").status, 0);
  for (const char* program : {"./never", "./never waits"}) {
    const ShellResult ran = exec("--set host.patience=10", program);
    EXPECT_EQ(ran.status, 1) << ran;
    EXPECT_THAT(ran.err, HasSubstr("a stream waits for a value that nothing is left to write"));
  }
}

TEST_F(Streams, ObserversFollowLaunchesThatOverlapAndChangeNothing) {
  play("naps 4", "--set lowering.optimize=false");  // As the sanitizer has it.
  const std::string total = jq(".total");
  const ShellResult ran = play("naps 4",
                               "--sanitize --html out.html --trace masks --chrome-trace trace.json "
                               "--konata out.log --vcd out.vcd --capture saved --time-launches 0-");
  EXPECT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(jq(".total"), total);
  EXPECT_EQ(
      shell(R"(jq -cj '[.traceEvents[] | select(.cat == "launch").args.launch]' trace.json)").out,
      "[0,1,2,3]");
  EXPECT_EQ(shell("heddle run saved/3-*.yaml").status, 0);
}

TEST_F(Streams, KernelsLaunchKernels) {
  for (const char* options : {"", "--functional", "--sanitize"}) {
    const ShellResult ran = exec(options, children());
    EXPECT_EQ(ran.out, "PASS\n") << ran;
    // 1 + 6 + 1 notes, a tree of 15 with 7 additions, and a parent with one child.
    EXPECT_EQ(jq("[.status, (.kernels | length), .findings]"), R"(["ok",32,[]])") << options;
  }
}

TEST_F(Streams, AChildStartsAFixedTimeAfterItsCall) {
  const std::string first_child = "[.kernels[].start_cycle] | sort | .[1]";
  exec("--set gpu.child_launch_cycles=100", children());
  const long soon = number(first_child);
  exec("--set gpu.child_launch_cycles=1100", children());
  EXPECT_EQ(number(first_child), soon + 1000);
}

TEST_F(Streams, ALostChildSpoilsTheRun) {
  EXPECT_EQ(exec("", children() + " overreach").out, "PASS\n");
  EXPECT_EQ(jq("[.status, .findings[].kind]"), R"(["invalid","failed_launch"])");
}

}  // namespace
}  // namespace heddle::test
