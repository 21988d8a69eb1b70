// What each pass does, and what it must leave alone. The random kernels check that results and
// counts survive them.
#include <fmt/format.h>

#include <algorithm>

#include "arch/lowering/listing.hpp"
#include "runtime/instruction_profile.hpp"
#include "tests/arch/lowering/fixture.hpp"

namespace heddle::test {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Folding, EachKindOfCopyHasItsOwnSwitch) {
  const std::string body =
      "ld.param.u64 %rd0, [a]; cvta.to.global.u64 %rd1, %rd0; mov.u32 %r1, 7;"
      "st.global.u32 [%rd1], %r1;";
  EXPECT_EQ(opcodes(body, only({})), "ld cvta mov st");
  EXPECT_EQ(opcodes(body, only({"fold_moves"})), "ld mov st");
  EXPECT_EQ(opcodes(body, only({"fold_immediates"})), "ld cvta st");
  EXPECT_EQ(opcodes(body, only({"fold_moves", "fold_parameters", "fold_immediates"})), "st");
}

TEST(Folding, ACopyKeepsTheValueThatItsSourceHadThen) {
  EXPECT_THAT(results_of("add.u32 %r2, %r0, 1; mov.u32 %r3, %r2; add.u32 %r2, %r2, 10;"
                         "add.u32 %r1, %r3, %r2;"),
              ElementsAre(12, 14, 16, 18));
  // On each trip but the first, %r4 is read before it is written, and lags behind %r3.
  EXPECT_THAT(results_of(R"(mov.u32 %r1, 0; mov.u32 %r2, 0;
    L: add.u32 %r3, %r2, 100; setp.ne.u32 %p0, %r2, 0; @%p0 add.u32 %r1, %r1, %r4;
    mov.u32 %r4, %r3; add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 3; @%p1 bra L;)"),
              Each(201));
}

TEST(Folding, ReadingsOfThreadNumbersAndClocksStayInstructions) {
  EXPECT_EQ(opcodes("mov.u32 %r0, %tid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %clock;"
                    "mad.lo.u32 %r3, %r0, %r1, %r2;",
                    kLean),
            "mov mov mad");
}

TEST(Folding, CodeThatIsDeadAsWrittenStillRuns) {
  EXPECT_EQ(opcodes("add.u32 %r1, %r1, 1; add.u32 %r1, %r1, 1; mul.f32 %f1, %f0, %f0;",
                    only({"fold_moves", "fuse"})),
            "add add mul");
}

TEST(Folding, ConstantsAtFixedAddressesBecomeOperandsAndAreReadAtEachLaunch) {
  const std::string table = ".const .align 16 .u32 c[4] = {1, 2, 3, 4};";
  const std::string body =
      "ld.param.u64 %rd0, [a]; ld.const.v4.u32 {%r1, %r2, %r3, %r4}, [c];"
      "st.global.u32 [%rd0], %r3;";
  EXPECT_EQ(opcodes(body, kLean, table), "st");
  EXPECT_EQ(opcodes("ld.const.u32 %r1, [c+16]; ld.const.u32 %r2, [c+2];", kLean, table), "ld ld");
  TestGpu gpu(kLean);
  const Address out = gpu.zeros(4);
  const Launch launch = gpu.prepare(kernel_with(body, table), {}, {out});
  for (const uint32_t value : {30U, 31U}) {
    gpu.device.write(launch.program->constant_base + 8, std::as_bytes(std::span(&value, 1)));
    gpu.device.launch(launch, Timing::functional);
    EXPECT_THAT(gpu.download<uint32_t>(out, 1), Each(value));
  }
}

TEST(Folding, AnAdditionBecomesAnOffsetIfItFitsInTwentyFourBits) {
  const auto body = [](int amount) {
    return fmt::format("add.s64 %rd1, %rd0, {}; ld.global.u32 %r1, [%rd1+4];", amount);
  };
  EXPECT_EQ(opcodes(body(-16), only({"fold_addresses"})), "ld");
  EXPECT_EQ(lower(kernel_with(body(-16)), kLean)->operations[0].offset, -12);
  EXPECT_EQ(opcodes(body(1 << 23), only({"fold_addresses"})), "add ld");
}

TEST(Clocks, NoPassTakesWorkFromBetweenTwoReads) {
  const auto around_clock = [](const std::string& first, const std::string& second) {
    return opcodes(first + "mov.u32 %r9, %clock;" + second, kLean);
  };
  const std::string add = "add.u32 %r5, %r4, 1;";
  const std::string store = "st.shared.u32 [%r0], %r6;";
  EXPECT_EQ(around_clock("mul.f32 %f2, %f1, %f1;", "add.f32 %f3, %f2, %f1;"), "mul mov add");
  EXPECT_EQ(around_clock(add, "add.u32 %r6, %r5, 1;" + store), "add mov add st");
  EXPECT_EQ(around_clock(add, "st.shared.u32 [%r5], %r6;"), "add mov st");
  EXPECT_EQ(around_clock("not.pred %p1, %p0;", "@%p1 " + store), "not mov st");
  const auto program =
      lower(kernel_with(add + "mov.u32 %r9, %clock; mul.lo.u32 %r6, %r5, 12;" + store), kLean);
  EXPECT_EQ(program->operations[0].handler,
            lower(kernel_with(add + "st.shared.u32 [%r0], %r5;"), kLean)->operations[0].handler);
}

TEST(Clocks, ASumThatReadsOneStaysWhole) {
  const auto program =
      lower(kernel_with("mov.u64 %rd2, %clock64+4; st.global.u64 [%rd9], %rd2;"), kLean);
  EXPECT_TRUE(program->operations[0].reads_clock);
}

TEST(Splitting, WideIntegersTakeTwoSlotsUnlessAHalfIsUnused) {
  const Settings split = only({"fold_moves", "split_wide"});
  const std::string use = "st.global.u64 [%rd9], %rd2;";
  EXPECT_EQ(opcodes("add.s64 %rd2, %rd0, %rd1;" + use, split), "add add st");
  EXPECT_EQ(opcodes("xor.b64 %rd2, %rd0, %rd1;" + use, split), "xor xor st");
  EXPECT_EQ(opcodes("add.f64 %rd2, %rd0, %rd1;" + use, split), "add st");
  EXPECT_EQ(opcodes("setp.lt.s64 %p0, %rd0, %rd1;", split), "setp setp");
  EXPECT_EQ(
      opcodes("add.s64 %rd2, %rd0, %rd1; cvt.u32.u64 %r1, %rd2; st.global.u32 [%rd9], %r1;", split),
      "add st");
  EXPECT_THAT(results_of("cvt.u64.u32 %rd0, %r0; sub.s64 %rd1, %rd0, 2; add.s64 %rd2, %rd1, 1;"
                         "mov.b64 {_, %r1}, %rd2;"),
              ElementsAre(~0U, 0, 0, 0));
}

TEST(Expanding, DivisionIsASequenceOnSeveralUnits) {
  const auto units = [](const std::string& body) {
    std::string text;
    const auto program = lower(kernel_with(body), only({"expand_division"}));
    for (const Operation& op : program->operations) text += std::string(name(op.pipe)) + " ";
    return text;
  };
  EXPECT_EQ(units("div.approx.ftz.f32 %f2, %f0, %f1;"), "sfu fp32 control ");
  EXPECT_EQ(units("ex2.approx.ftz.f32 %f2, %f0;"), "sfu control ");
  EXPECT_THAT(units("div.u32 %r2, %r0, %r1;"),
              AllOf(HasSubstr("sfu"), HasSubstr("fp32"), HasSubstr("int")));
  EXPECT_THAT(units("div.rn.f64 %fd2, %fd0, %fd1;"), HasSubstr("sfu fp64 fp64"));
  // ptxas 13 has 18 instructions for it.
  EXPECT_EQ(lower(kernel_with("div.u32 %r2, %r0, %r1;"), kLean)->operations.size(), 18U + 1);
}

TEST(Expanding, UpToCuda10ADivisionOfFloatsIsACall) {
  const auto jumps = [](const std::string& version, const Settings& settings) {
    std::string ptx = kernel_with("div.rn.f32 %f2, %f0, %f1;");
    ptx.replace(0, ptx.find(".address_size"), ".version " + version + "\n.target sm_70\n");
    return std::ranges::count(lower(ptx, kLean + settings)->operations, Pipe::control,
                              &Operation::pipe);
  };
  // The branch round the slow path, the reconvergence and the exit; and then a call and a return.
  EXPECT_EQ(jumps("7.0", {}), 3);
  EXPECT_EQ(jumps("6.5", {}), 5);
  EXPECT_EQ(jumps("7.0", {"lowering.toolkit=10"}), 5);
  EXPECT_EQ(jumps("6.5", {"lowering.toolkit=12"}), 3);
}

TEST(Expanding, TheResultWaitsForTheWholeChain) {
  // Each div.approx.ftz is an estimate and a product.
  const auto cycles = [](unsigned sfu) {
    TestGpu gpu(kLean + Settings{fmt::format("latency.sfu={}", sfu)});
    const std::string divide = "div.approx.ftz.f32 %f0, %f1, %f0;";
    gpu.run(kernel_with(divide + divide + divide + "add.f32 %f1, %f0, %f0;"), {}, {},
            Timing::timed);
    return gpu.device.cycles();
  };
  EXPECT_EQ(cycles(120) - cycles(20), 3 * 100U);
}

/// The cycles that one more copy of `link` adds to a chain of them.
Cycle link_cycles(const std::string& link, const Settings& settings) {
  const auto cycles = [&](const std::string& body) {
    TestGpu gpu(kLean + Settings{"latency.guard=9", "latency.branch=12"} + settings);
    gpu.run(kernel_with(body + "st.shared.b64 [s], %fd0;", ".shared .b64 s;"), {}, {},
            Timing::timed);
    return gpu.device.cycles();
  };
  return cycles(link + link + link) - cycles(link + link);
}

TEST(Expanding, ADivisionWaitsForItsCheckAndItsBranches) {
  // Three steps of set-up, the estimate, the refinement, a product and a comparison that check the
  // quotient, the branch round the slow path, and the reconvergence.
  const std::string divide = "div.rn.f64 %fd0, %fd1, %fd0;";
  const Settings in_order{"lowering.schedule=false", "lanes.int=32"};
  EXPECT_EQ(link_cycles(divide, in_order), 3U + 14 + 8 * 8 + 4 + 13 + 2 * 12);
  EXPECT_EQ(link_cycles(divide, in_order + Settings{"lowering.division_refinements=1"}),
            3U + 14 + 6 * 8 + 4 + 13 + 2 * 12);
}

TEST(Expanding, IndependentDivisionsDoNotOverlap) {
  const std::string text = opcodes("div.rn.f32 %f2, %f0, %f1; sqrt.rn.f32 %f4, %f3;", kLean);
  EXPECT_LT(text.rfind("div"), text.find("sqrt")) << text;
}

TEST(Expanding, NothingPassesAFenceThatLeavesTheSm) {
  const auto read_clock_after = [](const std::string& fence, unsigned wires) {
    TestGpu gpu(kLean +
                Settings{"memory.model=hierarchy", fmt::format("interconnect.latency={}", wires)});
    const Address out = gpu.zeros(4);
    gpu.run(kernel_with("ld.param.u64 %rd0, [a]; mov.u32 %r0, %clock;" + fence +
                        "mov.u32 %r1, %clock; sub.u32 %r2, %r1, %r0; st.global.u32 [%rd0], %r2;"),
            {}, {out}, Timing::timed);
    return gpu.download<uint32_t>(out, 1)[0];
  };
  EXPECT_EQ(read_clock_after("membar.gl;", 150) - read_clock_after("membar.gl;", 50), 2 * 100U);
  EXPECT_EQ(read_clock_after("membar.cta;", 150), read_clock_after("membar.cta;", 50));
}

TEST(Guards, AComparisonIsSlowOnlyIfItGuards) {
  const std::string compare = "setp.eq.f64 %p0, %fd0, %fd1;";
  const Settings wide{"lowering.split_wide=false"};
  EXPECT_EQ(link_cycles(compare + "selp.f64 %fd0, %fd2, %fd3, %p0;", wide), 8U + 4);
  EXPECT_EQ(link_cycles(compare + "@%p0 add.f64 %fd0, %fd2, %fd3;", wide), 8U + 9 + 8);
}

TEST(Guards, ABranchToAnExitDoesNotWaitAsWell) {
  const auto waits = [](const std::string& rest) {
    const auto program = lower(kernel_with("L: setp.eq.u32 %p0, %r0, %r1;" + rest), kLean);
    return program->operations[0].sets_guard;
  };
  EXPECT_TRUE(waits("@%p0 bra L;"));
  EXPECT_TRUE(waits("@%p0 bra J; bar.sync 0; J: st.global.u32 [%rd0], %r2;"));
  EXPECT_FALSE(waits("@%p0 bra J; bar.sync 0; J: ret;"));
}

std::string shared_loads(const std::string& address, const std::vector<int>& offsets,
                         const std::string& between = "") {
  std::string body = "mov.u32 %r2, tile;" + address;
  for (size_t i = 0; i < offsets.size(); ++i) {
    body += fmt::format("ld.shared.u32 %r{}, [%r3+{}];{}", 10 + i, offsets[i], between);
  }
  const auto program = lower(kernel_with(body, ".shared .align 4 .b8 tile[1024];"), kLean);
  std::string words;
  for (const Operation& op : program->operations) {
    if (op.access == AccessKind::load) words += std::to_string(op.destination_count);
  }
  return words;
}

TEST(Merging, NeedsNeighboursThatAreKnownToBeAligned) {
  const std::string rows = "shl.b32 %r1, %tid.x, 6; add.s32 %r3, %r2, %r1;";
  EXPECT_EQ(shared_loads(rows, {0, 4, 8, 12}), "4");
  EXPECT_EQ(shared_loads(rows, {12, 0, 8, 4, 16, 20}), "42");
  EXPECT_EQ(shared_loads(rows, {4, 8, 12, 16}), "121");
  EXPECT_EQ(shared_loads("mad.lo.u32 %r3, %tid.x, 24, %r2;", {0, 4, 8, 12}), "22");
  EXPECT_EQ(shared_loads("mad.lo.u32 %r3, %tid.x, 68, %r2;", {0, 4, 8, 12}), "1111");
  EXPECT_EQ(shared_loads(rows, {0, 4}, "bar.sync 0;"), "11");
  EXPECT_EQ(shared_loads(rows, {0, 4}, "st.u32 [%rd0], 0;"), "11");
}

TEST(Merging, EachRegisterGetsItsOwnWord) {
  EXPECT_THAT(results_of(R"(
    .shared .u32 tile[4]; st.shared.v4.u32 [tile], {1, 2, 3, 4};
    ld.shared.u32 %r5, [tile+12]; ld.shared.v2.u32 {%r2, %r3}, [tile]; ld.shared.u32 %r4, [tile+8];
    mad.lo.u32 %r6, %r2, 10, %r3; mad.lo.u32 %r7, %r6, 10, %r4; mad.lo.u32 %r1, %r7, 10, %r5;)"),
              Each(1234));
}

TEST(Atomics, OneWhoseResultIsUnreadIsAReduction) {
  const auto kind = [](const std::string& body) {
    return operation_of(*lower(kernel_with(body), kLean), "atom").access;
  };
  EXPECT_EQ(kind("atom.global.add.f32 %f1, [%rd0], %f0;"), AccessKind::reduction);
  EXPECT_EQ(kind("atom.global.add.f32 %f1, [%rd0], %f0; st.global.f32 [%rd1], %f1;"),
            AccessKind::atomic);
  EXPECT_EQ(kind("atom.global.exch.b32 %r1, [%rd0], 0;"), AccessKind::atomic);
  EXPECT_EQ(kind("atom.acquire.gpu.global.add.u32 %r1, [%rd0], 1;"), AccessKind::atomic);
}

TEST(Atomics, LanesCombineOnlyIntegersAtAnAddressThatIsKnownToBeUniform) {
  const auto passes = [](const std::string& body) {
    TestGpu gpu(kLean + Settings{"memory.model=hierarchy"});
    const std::string ptx = kernel_with("ld.param.u64 %rd0, [a];" + body);
    return gpu.run(ptx, {}, {gpu.zeros(64)}, Timing::timed).statistics["l2.atomic_passes"];
  };
  const auto indexed_by = [](const std::string& index) {
    return "mov.u32 %r0, " + index +
           "; shr.u32 %r1, %r0, 5; mad.wide.u32 %rd1, %r1, 4, %rd0; red.add.u32 [%rd1], 1;";
  };
  const std::string use = "st.global.u32 [%rd0+32], %r1;";
  EXPECT_EQ(passes("atom.global.add.u32 %r1, [%rd0], 1;" + use), 1U);
  EXPECT_EQ(passes("atom.global.max.u32 %r1, [%rd0], 1;"), 1U);
  EXPECT_EQ(passes("atom.global.max.u32 %r1, [%rd0], 1;" + use), 32U);
  EXPECT_EQ(passes("red.global.add.f32 [%rd0], %f0;"), 32U);
  EXPECT_EQ(passes(indexed_by("%ctaid.x")), 1U);
  EXPECT_EQ(passes(indexed_by("%tid.x")), 32U);
}

TEST(Atomics, CombinedLanesStillGetTheirOwnTickets) {
  EXPECT_THAT(results_of(".shared .u32 n; st.shared.u32 [n], 5; red.shared.add.u32 [n], %r0;"
                         "atom.shared.add.u32 %r1, [n], 2;"),
              ElementsAre(11, 13, 15, 17));
}

TEST(Atomics, RealsInSharedMemoryTakeATripForEachLaneOnAnAddress) {
  const auto accesses = [](const std::string& atomic, unsigned addresses, const Settings& passes) {
    const LaunchResult result =
        TestGpu(kLean + passes)
            .run(kernel_with(
                fmt::format(".shared .b64 s[32]; mov.u32 %r0, %tid.x; and.b32 %r1, %r0, {};"
                            "mov.u32 %r2, s; mad.lo.u32 %r3, %r1, 8, %r2; {}",
                            addresses - 1, atomic)));
    uint64_t count = 0;
    for (const Operation& op : result.program->operations) {
      if (op.is_atomic()) count += result.profile.operations[result.program->pc_of(op)].executions;
    }
    return count;
  };
  const std::string real = "red.shared.add.f32 [%r3], 1.0;";
  EXPECT_EQ(accesses(real, 32, {}), 1U);
  EXPECT_EQ(accesses(real, 4, {}), 8U);
  EXPECT_EQ(accesses("red.shared.add.u64 [%r3], 1;", 2, {}), 16U);
  EXPECT_EQ(accesses("red.shared.add.u32 [%r3], 1;", 2, {}), 1U);
  EXPECT_EQ(accesses(real, 4, {"lowering.loop_shared_atomics=false"}), 1U);
}

TEST(Atomics, LanesThatRetryStillTakeTurnsInOrder) {
  EXPECT_THAT(results_of(".shared .f32 sum; st.shared.f32 [sum], 1.0; cvt.rn.f32.u32 %f0, %r0;"
                         "setp.ne.u32 %p0, %r0, 2; mov.f32 %f1, 9.0;"
                         "@%p0 atom.shared.add.f32 %f1, [sum], %f0; cvt.rzi.u32.f32 %r1, %f1;",
                         "", 5),
              ElementsAre(1, 1, 9, 2, 5));
}

TEST(Coalescing, RemovesALoopsCopyButNotASwap) {
  EXPECT_EQ(
      opcodes("L: add.u32 %r2, %r1, 1; setp.lt.u32 %p0, %r2, 9; mov.u32 %r1, %r2; @%p0 bra L;",
              only({"coalesce_moves"})),
      "add setp bra");
  EXPECT_THAT(results_of(R"(mov.u32 %r1, 1; mov.u32 %r2, 2; mov.u32 %r4, 0;
    L: mov.u32 %r3, %r1; mov.u32 %r1, %r2; mov.u32 %r2, %r3;
    add.u32 %r4, %r4, 1; setp.le.u32 %p0, %r4, %r0; @%p0 bra L;)"),
              ElementsAre(2, 1, 2, 1));
}

std::vector<Pipe> pipes_of(const std::string& body, const Settings& settings) {
  const auto program = lower(kernel_with(body), settings);
  std::vector<Pipe> pipes(program->operations.size() - 1);
  for (size_t pc = 0; pc < pipes.size(); ++pc) pipes[pc] = program->operations[pc].pipe;
  return pipes;
}

TEST(Balancing, ProductsGoToTheMultiplierAndSumsEvenTheLoad) {
  using enum Pipe;
  const Settings balance = only({"balance_pipes"});
  const std::string sums =
      "add.u32 %r2, %r0, %r1; shl.b32 %r3, %r2, 2; add.u32 %r4, %r3, %r0; xor.b32 %r5, %r4, %r0;"
      "st.global.u32 [%rd0], %r5;";
  EXPECT_THAT(pipes_of("mul.lo.u32 %r1, %r0, %r0;", balance), ElementsAre(fp32));
  EXPECT_THAT(pipes_of(sums, balance), ElementsAre(fp32, fp32, integer, integer, memory));
  const std::string product = "mul.f32 %f1, %f0, %f0;";
  EXPECT_THAT(pipes_of(sums + product + product + product, balance),
              ElementsAre(integer, integer, integer, integer, memory, fp32, fp32, fp32));
}

TEST(UniformDatapath, TakesIntegerWorkThatIsTheSameInAllLanes) {
  using enum Pipe;
  const auto pipes = [](const std::string& index, const std::string& between = "") {
    return pipes_of("mov.u32 %r0, " + index + "; mov.u32 %r9, %tid.x;" + between +
                        "shl.b32 %r1, %r0, 2; J: xor.b32 %r2, %r1, %r9; st.shared.u32 [0], %r2;",
                    only({"uniform_datapath"}));
  };
  EXPECT_THAT(pipes("%ctaid.x"), ElementsAre(uniform, integer, uniform, integer, memory));
  EXPECT_THAT(pipes("%tid.y"), ElementsAre(integer, integer, integer, integer, memory));
  // Not where only some lanes run it.
  EXPECT_EQ(pipes("%ctaid.x", "setp.eq.u32 %p0, %r9, 0; @%p0 bra J;").at(4), integer);
}

TEST(UniformDatapath, SavesGeneralRegistersAndHasItsOwnLatency) {
  const std::string body =
      "mov.u32 %r0, %ctaid.x; mad.lo.u32 %r1, %r0, %r0, 1; shl.b32 %r2, %r1, %r0;"
      "mov.u32 %r9, %tid.x; xor.b32 %r3, %r2, %r9; st.shared.u32 [s], %r3;";
  const auto run = [&](const Settings& settings) {
    TestGpu gpu(kLean + Settings{"lowering.schedule=false"} + settings);
    const LaunchResult result =
        gpu.run(kernel_with(body, ".shared .u32 s;"), {}, {}, Timing::timed);
    return std::pair(result.program->registers, gpu.device.cycles());
  };
  const Settings on{"lowering.uniform_datapath=true"};
  EXPECT_EQ(run(on).first + 1, run({}).first);
  EXPECT_EQ(run(on + Settings{"latency.uniform=30"}).second -
                run(on + Settings{"latency.uniform=20"}).second,
            3 * 10U);
}

TEST(Overheads, AnInstructionHasOneFieldForAConstant) {
  const Settings place = only({"fold_immediates", "place_operands"});
  EXPECT_EQ(opcodes("mad.lo.u32 %r1, %r0, 3, %r2;", place), "mad");
  EXPECT_EQ(opcodes("mad.lo.u32 %r1, %r0, 3, 5;", place), "mad mad");
  EXPECT_EQ(opcodes("st.shared.u32 [16], 5;", place), "st st");
  // The move comes before the loop.
  EXPECT_EQ(opcodes("not.b32 %r0, %r9; L: not.b32 %r0, %r0; mad.lo.u32 %r0, %r0, 3, 5; @%p0 bra L;",
                    place),
            "not mad not mad bra");
}

TEST(Overheads, AKernelStartsWithTwoOperationsOutsideAnyLoop) {
  const auto program = lower(kernel_with("L: @%p0 bra L;"), only({"add_prologue"}));
  ASSERT_EQ(program->operations.size(), 2U + 1 + 1);
  EXPECT_EQ(program->operations[2].target, 2U);
}

TEST(Overheads, OnlyABranchThatMayPartIsBracketed) {
  const auto bracketed = [](const std::string& index) {
    return opcodes("mov.u32 %r0, " + index +
                       "; setp.eq.u32 %p0, %r0, 0; @%p0 bra J; not.b32 %r1, %r0;"
                       "J: st.shared.u32 [0], %r1;",
                   only({"bracket_divergence"}));
  };
  EXPECT_EQ(bracketed("%tid.x"), "mov setp bra bra not st st");
  EXPECT_EQ(bracketed("%ctaid.x"), "mov setp bra not st");
}

TEST(Overheads, OlderMachinesTakeMoreSlots) {
  EXPECT_EQ(opcodes("mov.u32 %r0, %tid.x; setp.eq.u32 %p0, %r0, 0; @%p0 bra J; not.b32 %r1, %r0;"
                    "J: st.shared.u32 [0], %r1; bar.sync 0;",
                    only({"bracket_divergence"}) + Settings{"lowering.slots_before_parting=2",
                                                            "lowering.slots_before_barrier=1"}),
            "mov setp bra bra bra not st st bar bar");
}

TEST(Scheduling, HoistsALoadUnlessSomethingMayChangeWhatItReads) {
  const auto order = [](const std::string& between, const std::string& load) {
    return opcodes("ld.global.u32 %r1, [%rd0]; not.b32 %r2, %r1;" + between + load +
                       " %r3, [%rd1]; not.b32 %r4, %r3;",
                   only({"schedule"}));
  };
  const std::string store = "st.global.u32 [%rd2], %r2;";
  EXPECT_EQ(order("", "ld.global.u32"), "ld ld not not");
  EXPECT_EQ(order(store, "ld.global.u32"), "ld not st ld not");
  EXPECT_EQ(order(store, "ld.u32"), "ld not st ld not");
  EXPECT_EQ(order(store, "ld.global.nc.u32"), "ld ld not not st");
  EXPECT_EQ(order("st.shared.u32 [%r9], %r2;", "ld.global.u32"), "ld ld not not st");
  EXPECT_EQ(order("mov.u32 %r9, %clock;", "ld.global.u32"), "ld not mov ld not");
  EXPECT_EQ(order("bar.sync 0;", "ld.global.nc.u32"), "ld bar ld not not");
}

TEST(Counting, AnInstructionThatLeavesNoOperationIsCountedWithTheRightMask) {
  const std::string body =
      "mov.u32 %r0, %tid.x; setp.lt.u32 %p0, %r0, 5; mov.u32 %r2, 1; @%p0 bra J;"
      "mov.u32 %r3, 2; J: mov.u32 %r4, 3; @%p0 exit; mov.u32 %r5, 4; ret;";
  for (const Settings& settings : {kAsWritten, kLean}) {
    const LaunchResult result = TestGpu(settings).run(kernel_with(body));
    std::vector<uint64_t> lanes;
    for (const OperationProfile& counts : profile_instructions(*result.program, result.profile))
      lanes.push_back(counts.lanes);
    EXPECT_THAT(lanes, ElementsAre(32, 32, 32, 32, 27, 32, 32, 27, 27));
  }
}

TEST(Listing, ShowsWordsAndOrigins) {
  const std::string text = listing(
      *lower(kernel_with("mov.u32 %r0, %tid.x; ld.param.u64 %rd0, [b];\nsetp.eq.u32 %p0, %r0, -2;\n"
                         "@!%p0 st.global.u32 [%rd0+8], %r0; ret;"),
             kLean));
  EXPECT_THAT(text, HasSubstr("instructions 5, operations 4, registers 4"));
  EXPECT_THAT(text, ::testing::ContainsRegex("int +P0 = R0 -2 +8  setp.eq.u32 %p0, %r0, -2\n"));
  EXPECT_THAT(text, ::testing::ContainsRegex("memory +@!P0 param.8. param.12. R0 .8 +9  @!%p0 st"));
}

}  // namespace
}  // namespace heddle::test
