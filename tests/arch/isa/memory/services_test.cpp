// Asynchronous copies, mbarriers, the stack and the built-in functions.
#include <fmt/format.h>

#include "tests/arch/isa/memory/fixture.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

using Services = MemoryTest;
ON_BOTH_PATHS(Services);

TEST_P(Services, AnAsyncCopyReadsItsSourceSizeAndFillsWithZeros) {
  const Bytes source = random_bytes(32);
  const Address out = gpu.zeros(17 * 16);
  gpu.run(
      kernel(R"(.shared .align 16 .b8 tile[288]; mov.u32 %r1, tile; mad.lo.u32 %r1, %r0, 16, %r1;
      st.shared.v2.u64 [%r1+16], {-1, -1};
      cp.async.cg.shared.global.L2::128B [%r1+16], [%rd1+16], 16, %r0;
      cp.async.commit_group; cp.async.wait_group 0;
      ld.shared.v2.u64 {%rd4, %rd5}, [%r1+16];
      mad.wide.u32 %rd3, %r0, 16, %rd0; st.v2.u64 [%rd3], {%rd4, %rd5};)"),
      {.grid = {}, .block = {17}}, {out, gpu.upload(source)});
  for (unsigned size = 0; size <= 16; ++size) {
    Bytes expected(source.begin() + 16, source.begin() + 16 + size);
    expected.resize(16);
    EXPECT_EQ(gpu.download<uint8_t>(out + 16 * size, 16), expected) << size;
  }
}

TEST_P(Services, AnIgnoredSourceIsNeverRead) {
  EXPECT_THAT(
      results(R"(.shared .align 4 .b8 tile[8]; mov.u32 %r2, tile; mad.lo.u32 %r2, %r0, 4, %r2;
      st.u32 [%rd1], 6; st.shared.u32 [%r2], 1; setp.eq.u32 %p0, %r0, 1; selp.u64 %rd3, 0, %rd1, %p0;
      cp.async.ca.shared.global.L2::cache_hint [%r2], [%rd3], 4, %p0, %rd2; cp.async.wait_all;
      ld.shared.u32 %r1, [%r2];)",
              2),
      ElementsAre(6, 0));
  EXPECT_THAT(fault_of(".shared .u64 t; cp.async.ca.shared.global [t], [%rd0], 4, 8;"),
              HasSubstr("exceeds"));
}

TEST_P(Services, AnMbarrierHoldsWarpsUntilAllHaveArrivedPhaseAfterPhase) {
  EXPECT_THAT(results(R"(.shared .b64 gate; .shared .u32 sum;
      setp.eq.u32 %p0, %r0, 0; @%p0 mbarrier.init.shared.b64 [gate], 96; bar.sync 0;
      red.shared.add.u32 [sum], %r0; mbarrier.arrive.shared.b64 %rd3, [gate];
    first: mbarrier.test_wait.shared.b64 %p0, [gate], %rd3; @!%p0 bra first;
      ld.shared.u32 %r1, [sum];
      cvta.shared.u64 %rd4, gate; cp.async.mbarrier.arrive.noinc.b64 [%rd4];
    second: mbarrier.try_wait.parity.acquire.cta.b64 %p0, [%rd4], 1, 100; @!%p0 bra second;)",
                      96),
              Each(95 * 96 / 2));
}

TEST_P(Services, AnMbarrierCountsDropsAndTransactions) {
  const auto phase_0_done = [&](const std::string& steps) {
    return results(".shared .b64 g; mbarrier.init.shared.b64 [g], 3;" + steps +
                       "mbarrier.test_wait.parity.shared.b64 %p0, [g], 0; selp.u32 %r1, 1, 0, %p0;",
                   1)[0] == 1;
  };
  const std::string arrive = "mbarrier.arrive.shared.b64 _, [g];";
  const std::string expect = "mbarrier.arrive.expect_tx.shared.b64 _, [g], 64;";
  EXPECT_FALSE(phase_0_done(arrive + arrive + "cp.async.mbarrier.arrive.shared.b64 [g];"));
  EXPECT_TRUE(phase_0_done(arrive + "mbarrier.arrive.shared.b64 _, [g], 2;"));
  EXPECT_FALSE(phase_0_done(arrive + arrive + expect));
  EXPECT_TRUE(phase_0_done(arrive + arrive + expect + "mbarrier.complete_tx.shared.b64 [g], 64;"));
  EXPECT_TRUE(phase_0_done("mbarrier.complete_tx.shared.b64 [g], 64;" + arrive + arrive + arrive +
                           "mbarrier.expect_tx.shared.b64 [g], 64;"));
  // After the drop, one arrival completes each phase, so two bring back the first parity.
  EXPECT_FALSE(
      phase_0_done("mbarrier.arrive_drop.noComplete.shared.b64 _, [g], 2;" + arrive + arrive));
  EXPECT_THAT(results(R"(.shared .b64 g; mbarrier.init.shared.b64 [g], 9;
      mbarrier.arrive.noComplete.shared.b64 %rd3, [g], 2; mbarrier.pending_count.b64 %r1, %rd3;)",
                      3),
              ElementsAre(9, 7, 5));
  EXPECT_THAT(
      fault_of(".shared .b64 g; mbarrier.init.shared.b64 [g], 1; mbarrier.inval.shared.b64 [g];" +
               arrive),
      HasSubstr("not initialised"));
}

TEST_P(Services, AllocaGivesEachThreadAlignedRoomUntilTheStackIsRestored) {
  EXPECT_THAT(results(R"(.local .u32 l; st.local.u32 [l], 100; stacksave.u64 %rd3;
      mad.wide.u32 %rd4, %r0, 40, 4; alloca.u64 %rd5, %rd4, 64; alloca.u64 %rd6, 4;
      add.u64 %rd7, %rd5, %rd4; st.local.u32 [%rd7+-4], %r0; st.local.u32 [%rd6], 50;
      ld.local.u32 %r1, [%rd7+-4]; stackrestore.u64 %rd3; alloca.u64 %rd6, 4, 64;
      sub.u64 %rd6, %rd6, %rd5; and.b64 %rd5, %rd5, 63; or.b64 %rd5, %rd5, %rd6;
      cvt.u32.u64 %r2, %rd5; ld.local.u32 %r3, [l]; add.u32 %r1, %r1, %r2; add.u32 %r1, %r1, %r3;)",
                      3),
              ElementsAre(100, 101, 102));
  EXPECT_THAT(fault_of("alloca.u64 %rd3, -1;"), HasSubstr("stack_overflow"));
}

constexpr const char* kLibrary = R"(
    .extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 arguments);
    .extern .func (.param .b64 p) malloc(.param .b64 bytes);
    .extern .func free(.param .b64 p);
    .extern .func __assertfail(.param .b64 m, .param .b64 f, .param .b32 l, .param .b64 g, .param .b64 s);
    .global .b8 text[2] = {120, 0};)";
constexpr const char* kMalloc =
    "{ .param .b64 x, y; st.param.b64 [x], %rd3; call (y), malloc, (x); ld.param.b64 %rd4, [y]; }";
constexpr const char* kFree = "{ .param .b64 x; st.param.b64 [x], %rd4; call free, (x); }";

TEST_P(Services, PrintfFormatsAsCDoes) {
  std::string output;
  DeviceOptions options;
  options.print = [&](std::string_view text) { output += text; };
  TestGpu printer(settings(), options);
  const auto c_string = [&](const std::string& text) {
    return printer.upload(Bytes(text.c_str(), text.c_str() + text.size() + 1));
  };
  const auto printed = [&](const std::string& format, const std::vector<uint64_t>& packed) {
    output.clear();
    printer.run(kernel("{ .param .b64 x, y; .param .b32 n; st.param.b64 [x], %rd0;"
                       "st.param.b64 [y], %rd1; call (n), vprintf, (x, y); }",
                       kLibrary),
                {.grid = {}, .block = {1}}, {c_string(format), printer.upload(packed)});
    return output;
  };
  EXPECT_EQ(printed("%d %u|%5.2f%%", {0xffff'fffe'ffff'ffff, std::bit_cast<uint64_t>(2.5)}),
            "-1 4294967294| 2.50%");
  EXPECT_EQ(printed("%c %lld %#lx", {'A', ~uint64_t{1}, uint64_t{1} << 40}), "A -2 0x10000000000");
  EXPECT_EQ(printed("%hhd %hu %-*d| %05d", {0x12345'0000'01ff, 0x7'0000'0003, 42}),
            "-1 9029 7  | 00042");
  EXPECT_EQ(printed("%.2s %s %p %g", {c_string("hello"), 0, 255, std::bit_cast<uint64_t>(1e-7)}),
            "he (null) 0xff 1e-07");
  EXPECT_EQ(printed("%n %y 100%", {0}), "%n %y 100%");
}

TEST_P(Services, MallocGivesDistinctBlocksUntilTheHeapIsFull) {
  ASSERT_TRUE(gpu.device.memory().heap().set_capacity(3 * 1024));
  const std::string use = R"(setp.ne.u64 %p0, %rd4, 0; mov.u32 %r1, 9; @%p0 st.u32 [%rd4+996], %r0;
                             @%p0 ld.u32 %r1, [%rd4+996];)";
  const std::string take_and_give = kMalloc + use + kFree;
  EXPECT_THAT(results("mov.u64 %rd3, 1000;" + take_and_give, 4, kLibrary), ElementsAre(0, 1, 2, 9));
  EXPECT_THAT(results("mov.u64 %rd3, 3072;" + take_and_give, 2, kLibrary), ElementsAre(0, 9));
  EXPECT_THAT(fault_of(fmt::format("mov.u64 %rd3, 8; {0} {1} {1}", kMalloc, kFree), kLibrary),
              HasSubstr("already free"));
}

TEST_P(Services, AFailedAssertionSaysWhichAndWhere) {
  EXPECT_THAT(fault_of(R"(cvta.global.u64 %rd3, text;
      { .param .b64 m, f, g, s; .param .b32 l; st.param.b64 [m], %rd3; st.param.b64 [f], %rd3;
        st.param.b32 [l], 12; st.param.b64 [g], %rd3; st.param.b64 [s], 1;
        call __assertfail, (m, f, l, g, s); })",
                       kLibrary),
              AllOf(HasSubstr("assertion: "), HasSubstr("x:12: x: Assertion `x` failed")));
}

}  // namespace
}  // namespace heddle::test
