// An asynchronous copy, and the arrival that trails it, take effect when the data has come. The
// thread goes on meanwhile.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/causality/trial.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::Lt;

constexpr unsigned kTrip = 1000;  ///< To global memory and back.
constexpr unsigned kSlack = 100;  ///< For the dozen instructions around it.

/// Notes the cycles since the start in a register.
std::string stamp(const char* into) {
  return fmt::format("mov.u32 {0}, %clock; sub.u32 {0}, {0}, %r9;", into);
}

/// Copies the word 10 + n into tile[n].
std::string copy(unsigned n) {
  return fmt::format("cp.async.ca.shared.global [tile+{}], [%rd0+{}], 4;", 4 * n, 128 * (n + 1));
}

const std::string kArrive = "cp.async.mbarrier.arrive.noinc.shared.b64 [gate];";
const std::string kTest =
    "mbarrier.test_wait.parity.shared.b64 %p1, [gate], 0; selp.u32 %r1, 1, 0, %p1;";
const std::string kWait =
    "WAIT: mbarrier.try_wait.parity.shared.b64 %p1, [gate], 0; @!%p1 bra WAIT;";

class AsyncCopy : public testing::TestWithParam<const char*> {
 protected:
  /// Runs `body` with an mbarrier that expects `arrivals`, and gives %r1 to %r4 of the last thread
  /// to reach its end. An earlier launch has written the words to copy, so they lie in L2.
  std::vector<uint32_t> results(const std::string& body, unsigned arrivals = 1,
                                const Shape& shape = {{1}, {1}}) {
    const std::string ptx = kernel_with(fmt::format(R"(
        .shared .u32 tile[4]; .shared .b64 gate;
        ld.param.u64 %rd0, [a]; ld.volatile.u32 %r8, [%rd0+128]; setp.ne.u32 %p0, %r8, 0;
        @%p0 bra READY;
        st.u32 [%rd0+128], 10; st.u32 [%rd0+256], 11; st.u32 [%rd0+384], 12; st.u32 [%rd0+512], 13;
        nanosleep.u32 5000; ret;
      READY:
        mov.u32 %r0, %tid.x; setp.eq.u32 %p0, %r0, 0; @%p0 mbarrier.init.shared.b64 [gate], {};
        bar.sync 0; mov.u32 %r9, %clock;
        {}
        st.v4.u32 [%rd0], {{%r1, %r2, %r3, %r4}};)",
                                                    arrivals, body));
    const Settings machine = {std::string("memory.model=") + GetParam(),
                              fmt::format("latency.global={}", kTrip),
                              fmt::format("interconnect.latency={}", kTrip / 2),
                              "latency.l1=2",
                              "l2.latency=1",
                              "l2.slices=1",
                              "l2.size=16KiB",
                              "dram.channels=1",
                              "dram.model=ideal",
                              "dram.latency=2",
                              "clock.core_mhz=1000",
                              "sm.max_blocks=1"};
    Outcome outcome =
        run_every_way({.ptx = ptx, .machine = machine, .shape = shape, .launches = 2});
    EXPECT_FALSE(outcome.fault) << outcome.fault->what();
    outcome.memory.resize(4);
    return outcome.memory;
  }

  static auto after(unsigned cycles) { return AllOf(Ge(cycles), Lt(cycles + kSlack)); }
};

INSTANTIATE_TEST_SUITE_P(Models, AsyncCopy, testing::Values("flat", "hierarchy"));

TEST_P(AsyncCopy, TheDataComesWhenTheCopyCompletes) {
  EXPECT_THAT(results(copy(0) + "ld.shared.u32 %r1, [tile];" + stamp("%r2") +
                      "cp.async.wait_all; ld.shared.u32 %r3, [tile];" + stamp("%r4")),
              ElementsAre(0, after(0), 10, after(kTrip)));
}

TEST_P(AsyncCopy, AWaitLeavesTheNewestGroupsInFlight) {
  const std::string commit = "cp.async.commit_group;";
  EXPECT_THAT(results(copy(0) + commit + "nanosleep.u32 500;" + copy(1) + commit +
                      "cp.async.wait_group 1; ld.shared.u32 %r1, [tile];" + stamp("%r2") +
                      "cp.async.wait_group 0; ld.shared.u32 %r3, [tile+4];" + stamp("%r4")),
              ElementsAre(10, after(kTrip), 11, after(500 + kTrip)));
}

TEST_P(AsyncCopy, AnArrivalTrailsTheCopiesAndHoldsUpNoOne) {
  std::string stages;
  for (unsigned n = 0; n < 4; ++n) stages += copy(n) + kArrive;
  EXPECT_THAT(results(stages + kTest + stamp("%r2") + kWait + "ld.shared.u32 %r3, [tile+12];" +
                          stamp("%r4"),
                      4),
              ElementsAre(0, after(0), 13, after(kTrip)));
}

TEST_P(AsyncCopy, AnArrivalDoesNotWaitForLaterCopies) {
  EXPECT_THAT(results(copy(0) + kArrive + "nanosleep.u32 500;" + copy(1) + kWait +
                      "ld.shared.v2.u32 {%r1, %r2}, [tile];" + stamp("%r3") + "cp.async.wait_all;" +
                      stamp("%r4")),
              ElementsAre(10, 0, after(kTrip), after(500 + kTrip)));
}

TEST_P(AsyncCopy, WithoutNoincThePhaseWaitsForOneMoreArrival) {
  EXPECT_THAT(results(copy(0) + "cp.async.mbarrier.arrive.shared.b64 [gate];" +
                      "mbarrier.arrive.shared.b64 _, [gate];" + kTest + stamp("%r2") + kWait +
                      "ld.shared.u32 %r3, [tile];" + stamp("%r4")),
              ElementsAre(0, after(0), 10, after(kTrip)));
}

TEST_P(AsyncCopy, AnotherWarpGetsTheDataOfAThreadThatHasExited) {
  EXPECT_THAT(results("@!%p0 bra OTHERS;" + copy(2) + kArrive +
                          "ret; OTHERS: setp.lt.u32 %p2, %r0, 32; @%p2 ret;" + kWait +
                          "ld.shared.u32 %r1, [tile+8];" + stamp("%r2"),
                      1, {{1}, {33}}),
              ElementsAre(12, after(kTrip), 0, 0));
}

TEST(AbandonedCopy, NeverLandsInTheBlockThatTakesItsPlace) {
  TestGpu gpu({"sm.max_blocks=1", "latency.global=1000", "clock.core_mhz=1000"});
  const Address words = gpu.upload(std::vector<uint32_t>{7, 0});
  gpu.run(kernel_with(R"(.shared .u32 tile;
      ld.param.u64 %rd0, [a]; mov.u32 %r0, %ctaid.x; setp.ne.u32 %p0, %r0, 0; @%p0 bra NEXT;
      cp.async.ca.shared.global [tile], [%rd0], 4; ret;
    NEXT:
      st.shared.u32 [tile], 5; nanosleep.u32 2000; ld.shared.u32 %r1, [tile];
      st.u32 [%rd0+4], %r1;)"),
          {{2}, {1}}, {words}, Timing::timed);
  EXPECT_THAT(gpu.download<uint32_t>(words, 2), ElementsAre(7, 5));
}

}  // namespace
}  // namespace heddle::test
