// When a write can be seen: by other SMs once it has travelled, and by its own thread at once.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <utility>

#include "tests/causality/trial.hpp"

namespace heddle::test {
namespace {

using testing::Each;

/// A machine on which L2 is `one_way` cycles from each SM, and answers at once.
Settings machine_at(const std::string& model, unsigned one_way) {
  return {"gpu.sm_count=3",
          "dispatch.latency=145",
          "memory.model=" + model,
          fmt::format("latency.global={}", 2 * one_way),
          fmt::format("interconnect.latency={}", one_way),
          "latency.l1=2",
          "l2.latency=1",
          "l2.atomic_latency=0",
          "l2.slices=1",
          "l2.size=16KiB",
          "dram.channels=1",
          "dram.model=ideal",
          "dram.latency=2"};
}

/// Block 1 writes the time into a word again and again, and the blocks on either side of it read.
/// Gives the age of each new value at the moment when it could first be used.
std::vector<int32_t> ages(const std::string& write, const std::string& read,
                          const Settings& machine) {
  constexpr size_t kReads = 24;
  const std::string ptx = kernel_with(fmt::format(R"(
      ld.param.u64 %rd0, [a]; mov.u32 %r0, %ctaid.x; setp.ne.u32 %p0, %r0, 1; @%p0 bra READER;
    WRITE:
      mov.u32 %r1, %clock; {0}
      setp.lt.u32 %p0, %r1, 3000; @%p0 bra WRITE;
      ret;
    READER:
      mad.wide.u32 %rd1, %r0, 128, %rd0; mov.u32 %r4, 0;
    READ:
      {1} add.u32 %r2, %r1, 0; mov.u32 %r3, %clock; st.global.v2.u32 [%rd1+128], {{%r2, %r3}};
      add.u64 %rd1, %rd1, 8; add.u32 %r4, %r4, 1; setp.lt.u32 %p0, %r4, {2}; @%p0 bra READ;)",
                                                  write, read, kReads));
  const std::vector<uint32_t> words =
      run({.ptx = ptx, .machine = machine, .shape = {{3}, {1}}}).memory;
  std::vector<int32_t> all;
  for (const size_t first : {32, 96}) {
    uint32_t last = 0;
    for (size_t at = first; at < first + 2 * kReads; at += 2) {
      if (words[at] != std::exchange(last, words[at])) all.push_back(words[at + 1] - words[at]);
    }
  }
  return all;
}

class TheFuture : public testing::TestWithParam<std::tuple<std::string, unsigned>> {
 protected:
  const unsigned one_way = std::get<1>(GetParam());
  const Settings machine = machine_at(std::get<0>(GetParam()), one_way);
  const std::vector<std::string> writes = {
      "st.global.u32 [%rd0], %r1;", "st.volatile.global.u32 [%rd0], %r1;",
      "red.global.max.u32 [%rd0], %r1;", "atom.global.exch.b32 %r2, [%rd0], %r1;"};
};

INSTANTIATE_TEST_SUITE_P(Distances, TheFuture,
                         testing::Combine(testing::Values("flat", "hierarchy"),
                                          testing::Values(40U, 150U)));

TEST_P(TheFuture, AStrongReadGetsAValueThatHasGoneToL2AndBack) {
  for (const char* read :
       {"ld.volatile.global.u32 %r1, [%rd0];", "ld.relaxed.gpu.global.u32 %r1, [%rd0];",
        "atom.global.or.b32 %r1, [%rd0], 0;"}) {
    for (const std::string& write : writes) {
      const std::vector<int32_t> seen = ages(write, read, machine);
      ASSERT_GT(seen.size(), 4) << write << read;
      EXPECT_GE(std::ranges::min(seen), 2 * one_way) << write << read;
      // Nor is it stale: writes that do not wait leave every 20 cycles or so.
      if (write.starts_with("atom")) continue;
      EXPECT_LT(std::ranges::min(seen), 2 * one_way + 50) << write << read;
    }
  }
}

TEST_P(TheFuture, APlainLoadGetsNoValueThatIsStillOnItsWay) {
  for (const std::string& write : writes) {
    EXPECT_THAT(ages(write, "nanosleep.u32 50; ld.global.u32 %r1, [%rd0];", machine),
                Each(testing::Ge(one_way)))
        << write;
    // Without the fence, it may stay stale for ever.
    const std::vector<int32_t> seen = ages(write, "membar.gl; ld.global.u32 %r1, [%rd0];", machine);
    ASSERT_GT(seen.size(), 4) << write;
    EXPECT_GE(std::ranges::min(seen), one_way) << write;
  }
}

// Random traffic tries loads, atomics and copies. These reach memory by other roads.
class OwnWrites : public testing::TestWithParam<Timing> {
 protected:
  /// Each of three blocks has 1 KiB at %rd1, of which lane n has the 32 bytes at %rd2.
  Outcome outcome_of(const std::string& body, const char* model, unsigned threads = 32) {
    return run(
        {.ptx = kernel_with(R"(.local .align 8 .u64 arguments;
                    ld.param.u64 %rd0, [a]; mov.u32 %r0, %tid.x; mov.u32 %r1, %ctaid.x;
                    mad.wide.u32 %rd1, %r1, 1024, %rd0; mad.wide.u32 %rd2, %r0, 32, %rd1;)" +
                                body,
                            R"(.extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 v);
                    .global .b8 format[3] = {37, 115, 0};)"),
         .machine = machine_at(model, 100),
         .shape = {{3}, {threads}},
         .words = 3 * 256,
         .timing = GetParam()},
        {.threads = 2});
  }
};

INSTANTIATE_TEST_SUITE_P(Timings, OwnWrites, testing::Values(Timing::timed, Timing::functional));

TEST_P(OwnWrites, ReachMatrixLoadsAndComeFromMatrixStores) {
  const std::string tile = "{%r10, %r11, %r12, %r13, %r14, %r15, %r16, %r17}";
  const std::string shape = ".sync.aligned.row.m16n16k16.global.s32 ";
  for (const char* model : {"flat", "hierarchy"}) {
    for (const char* write : {"st.global.u32", "st.volatile.u32", "red.global.add.u32"}) {
      // Every word becomes 5, then 6 on its way through the fragments, and then 7.
      std::string body;
      for (unsigned i = 0; i < 8; ++i) body += fmt::format("{} [%rd2+{}], 5;", write, 4 * i);
      body += fmt::format("bar.warp.sync -1; wmma.load.c{}{}, [%rd1];", shape, tile);
      for (unsigned i = 0; i < 8; ++i) body += fmt::format("add.u32 %r1{0}, %r1{0}, 1;", i);
      body += fmt::format("wmma.store.d{}[%rd1], {}; bar.warp.sync -1;", shape, tile);
      for (unsigned i = 0; i < 8; ++i) body += fmt::format("red.add.u32 [%rd2+{}], 1;", 4 * i);
      EXPECT_THAT(outcome_of(body, model).memory, Each(7)) << model << ": " << write;
    }
  }
}

TEST_P(OwnWrites, ReachAGenericAccessWhoseLanesGoToDifferentSpaces) {
  for (const char* model : {"flat", "hierarchy"}) {
    // Odd lanes use shared memory. The byte -2 is read back as 64 bits, into its own address.
    const std::vector<uint32_t> words = outcome_of(R"(.shared .u32 tile[32];
        cvta.shared.u64 %rd3, tile; mad.wide.u32 %rd3, %r0, 4, %rd3;
        and.b32 %r2, %r0, 1; setp.eq.u32 %p0, %r2, 1; selp.u64 %rd3, %rd3, %rd2, %p0;
        st.u32 [%rd3], 250; atom.add.u32 %r3, [%rd3], 4; ld.u32 %r4, [%rd3];
        ld.volatile.s8 %rd3, [%rd3];
        st.v2.u32 [%rd2], {%r3, %r4}; st.u64 [%rd2+8], %rd3;)",
                                                   model)
                                            .memory;
    for (auto lane = words.begin(); lane != words.end(); lane += 8) {
      EXPECT_THAT(std::vector(lane, lane + 4), testing::ElementsAre(250, 254, -2U, -1U)) << model;
    }
  }
}

TEST_P(OwnWrites, ReachPrintf) {
  for (const char* model : {"flat", "hierarchy"}) {
    // "ok" comes from a plain byte and a volatile one, and the "!" from an atomic.
    EXPECT_EQ(outcome_of(R"(
        st.global.u8 [%rd1], 111; st.volatile.global.u8 [%rd1+1], 107;
        red.global.or.b32 [%rd1], 0x210000;
        st.local.u64 [arguments], %rd1; cvta.local.u64 %rd3, arguments;
        cvta.global.u64 %rd4, format;
        { .param .b64 f, v; .param .b32 n; st.param.b64 [f], %rd4; st.param.b64 [v], %rd3;
          call (n), vprintf, (f, v); })",
                         model, 1)
                  .output,
              "ok!ok!ok!")
        << model;
  }
}

}  // namespace
}  // namespace heddle::test
