// The warp table, driven by hand. Every instruction is in its buffer two cycles after a start or a
// flush.
#include "modules/scheduler/warp_table.hpp"

#include <gmock/gmock.h>

#include <deque>

#include "arch/execution/warp_stack.hpp"
#include "tests/harness/kernel_bench.hpp"

namespace heddle::test {
namespace {

using testing::FieldsAre;

struct Owner : Caller, InstructionBuffers {
  using Caller::Caller;

  Supply start(StreamId stream, const Code& code, Pc pc, Cycle now) override {
    return flush(stream, code, pc, now);
  }
  Supply flush(StreamId /*stream*/, const Code& code, Pc /*pc*/, Cycle now) override {
    return {now + 2, code.size};
  }
  Supply advance(StreamId /*stream*/, Pc pc, Cycle /*now*/) override { return {kNever, pc}; }

  Call<InstructionBuffers> decode{"decode"};
  StallAccount stalls{counters()};
  WarpTable table{config(), decode, alarm(), stalls};
};

struct TableBench : KernelBench {
  explicit TableBench(const std::string& body) : KernelBench(body) {
    connect(owner.decode, owner);
    domain.elaborate();
    start(0, block, kernel);
  }

  void start(uint16_t slot, RunningBlock& running, ResidentKernel& resident) {
    Warp& warp = running.block.warps[0];
    stacks.emplace_back().adopt(warp);
    table.start({&warp, {&running, &resident}, slot}, 0);
  }
  WarpTable::Issue issue(StreamId stream = 0) {
    const WarpTable::Issue issued = table.pick(stream, 1);
    table.pop(issued, 0);
    return issued;
  }
  Wait wait(Cycle now, StreamId stream = 0) const {
    return table.wait_of(table.stream(stream), stream, now, now);
  }

  Owner& owner = add<Owner>();
  WarpTable& table = owner.table;
  std::deque<WarpStack> stacks;
};

bool is_ready(const Wait& wait, Cycle now) { return wait.is_last && wait.until <= now; }

TEST(WarpTable, AStreamWaitsForItsInstructionAndThenForItsOperands) {
  TableBench bench("mov.u32 %r1, 1; add.u32 %r2, %r1, 1; ret;");
  EXPECT_THAT(bench.wait(1), FieldsAre(Stall::instruction_fetch, 2, false));
  EXPECT_TRUE(is_ready(bench.wait(2), 2));
  bench.table.reserve(bench.issue(), 9);
  EXPECT_THAT(bench.wait(3), FieldsAre(Stall::execution_dependency, 9, true));
}

TEST(WarpTable, TheSimtStacksHoldComesBeforeAllElse) {
  TableBench bench("mov.u32 %r1, 1; ret;");
  const Course held{0, 0, LaneMask::first(32), 7, Stall::branch};
  bench.table.follow({&held, 1}, 0);
  EXPECT_THAT(bench.wait(1), FieldsAre(Stall::branch, 7, false));
  const Course without_path{0, 0, {}, 7, Stall::barrier};
  bench.table.follow({&without_path, 1}, 0);
  EXPECT_THAT(bench.wait(100), FieldsAre(Stall::barrier, kNever, false));
}

TEST(WarpTable, AFenceWaitsUntilTheAccessesBeforeItHaveComeBack) {
  TableBench bench("st.shared.u32 [0], 1; membar.cta; ret;");
  const WarpTable::Issue store = bench.issue();
  InFlight message{.operation = &store.operation};
  bench.table.order(message);
  bench.table.reserve_until_back(store, Write::pending_in_shared_unit(2, Stall::memory_dependency));
  EXPECT_THAT(bench.wait(3), FieldsAre(Stall::fence, kNever, false));
  bench.table.complete(message, 20, 20);
  EXPECT_TRUE(is_ready(bench.wait(20), 20));
}

TEST(WarpTable, HoldsWarpsOfDifferentKernelsSideBySide) {
  KernelBench larger(
      "mov.u64 %rd1, 1; mov.u64 %rd2, 2; mov.u64 %rd3, 3; mad.lo.u64 %rd1, %rd1, %rd2, %rd3; ret;");
  TableBench bench("mov.u32 %r1, 1; add.u32 %r2, %r1, 1; ret;");
  bench.table.reserve(bench.issue(0), 9);
  bench.start(1, larger.block, larger.kernel);
  for (const Cycle usable_at : {11, 12, 13}) bench.table.reserve(bench.issue(1), usable_at);
  EXPECT_EQ(bench.table.stream(1).operation, &larger.kernel.code.operations[3]);
  EXPECT_EQ(bench.wait(3, 0).until, 9);
  EXPECT_EQ(bench.wait(3, 1).until, 13);
}

}  // namespace
}  // namespace heddle::test
