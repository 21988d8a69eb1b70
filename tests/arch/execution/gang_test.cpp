// Untimed warps that stand at one operation run it together, by shorter ways where those serve.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "tests/harness/gpu.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

/// A team of eight warps, and one of two whose last is not whole.
constexpr unsigned kThreads = 304;

/// PTX that makes something of the thread's number in %r1, and the same for the host.
struct Rule {
  const char* ptx;
  unsigned (*of)(unsigned thread);
};

/// The element, in %r2. The first three give each thread its own.
constexpr std::array<Rule, 7> kElements{{
    {"mov.u32 %r2, %r1;", [](unsigned t) { return t; }},
    {"xor.b32 %r2, %r1, 8;", [](unsigned t) { return t ^ 8; }},
    {"xor.b32 %r2, %r1, 7;", [](unsigned t) { return t ^ 7; }},
    {"mov.u32 %r2, 5;", [](unsigned) { return 5U; }},
    {"shr.u32 %r2, %r1, 3;", [](unsigned t) { return t / 8; }},
    {"and.b32 %r2, %r1, 15;", [](unsigned t) { return t % 16; }},
    {"setp.eq.u32 %p2, %r1, 77; selp.u32 %r2, 0, %r1, %p2;",
     [](unsigned t) { return t == 77 ? 0 : t; }},
}};

/// Whether it takes part, in %p1.
constexpr std::array<Rule, 3> kGuards{{
    {"setp.lt.u32 %p1, %r1, 999;", [](unsigned) { return 1U; }},
    {"and.b32 %r3, %r1, 32; setp.ne.u32 %p1, %r3, 0;", [](unsigned t) { return t & 32; }},
    {"setp.ne.u32 %p1, %r1, 100;", [](unsigned t) { return t - 100; }},
}};

/// By the words of an element, and the space that the threads reach by a rule.
class GangAccess : public testing::TestWithParam<std::tuple<unsigned, std::string>> {
 protected:
  /// Copies elements from a[] to b[] through the space.
  std::vector<uint32_t> copy(const Rule& element, const Rule& guard, bool scatters) {
    const std::string type = words == 1 ? "u32" : fmt::format("v{}.u32", words);
    const char* value = words == 1 ? "%r10" : words == 2 ? "{%r10,%r11}" : "{%r10,%r11,%r12,%r13}";
    const char* through_global = R"(
      @%p1 ld.global.{0} {1}, [%rd1]; @%p1 st.global.{0} [%rd2], {1};)";
    const char* gathered = R"(
      mad.wide.u32 %rd3, %r1, {2}, %rd0; ld.global.{0} {1}, [%rd3];
      mul.lo.u32 %r4, %r1, {2}; st.shared.{0} [%r4], {1}; bar.sync 0;
      mul.lo.u32 %r4, %r2, {2}; @%p1 ld.shared.{0} {1}, [%r4]; @%p1 st.global.{0} [%rd2], {1};)";
    const char* scattered = R"(
      ld.global.{0} {1}, [%rd1]; mul.lo.u32 %r4, %r2, {2}; @%p1 st.shared.{0} [%r4], {1};
      bar.sync 0; ld.shared.{0} {1}, [%r4]; @%p1 st.global.{0} [%rd2], {1};)";
    const char* moves = space == "global" ? through_global : scatters ? scattered : gathered;
    const std::string body = fmt::format(
        "mov.u32 %r1, %tid.x; {0} {1} ld.param.u64 %rd0, [a]; ld.param.u64 %rd4, [b];"
        "mad.wide.u32 %rd1, {3}, {2}, %rd0; mad.wide.u32 %rd2, {4}, {2}, %rd4; {5}",
        element.ptx, guard.ptx, 4 * words, scatters ? "%r1" : "%r2", scatters ? "%r2" : "%r1",
        fmt::format(fmt::runtime(moves), type, value, 4 * words));
    std::vector<uint32_t> in(size_t{words} * kThreads);
    std::iota(in.begin(), in.end(), 1);
    const Address out = gpu.zeros(4 * in.size());
    gpu.run(kernel_with(body), {{}, {kThreads}, 4 * in.size()}, {gpu.upload(in), out});
    return gpu.download<uint32_t>(out, in.size());
  }

  void expect_copied(const Rule& element, const Rule& guard, bool scatters) {
    std::vector<uint32_t> wanted(size_t{words} * kThreads);
    for (unsigned thread = 0; thread < kThreads; ++thread) {
      const unsigned from = scatters ? thread : element.of(thread);
      const unsigned to = scatters ? element.of(thread) : thread;
      for (unsigned word = 0; word < words && guard.of(thread) != 0; ++word)
        wanted[to * words + word] = 1 + from * words + word;
    }
    EXPECT_EQ(copy(element, guard, scatters), wanted) << element.ptx << guard.ptx;
  }

  const unsigned words = std::get<0>(GetParam());
  const std::string space = std::get<1>(GetParam());
  TestGpu gpu;
};

INSTANTIATE_TEST_SUITE_P(SizesAndSpaces, GangAccess,
                         testing::Combine(testing::Values(1, 2, 4),
                                          testing::Values("global", "shared")));

TEST_P(GangAccess, EachThreadLoadsItsElement) {
  for (const Rule& element : kElements) {
    for (const Rule& guard : kGuards) expect_copied(element, guard, false);
  }
}

TEST_P(GangAccess, EachThreadStoresItsElement) {
  for (const Rule& element : std::span(kElements).first(3)) {
    for (const Rule& guard : kGuards) expect_copied(element, guard, true);
  }
}

TEST(Gangs, AFaultNamesItsOwnWarpAndThoseBeforeItHaveStored) {
  TestGpu gpu;
  const Address out = gpu.zeros(uint64_t{4} * 100);
  const std::string ptx = kernel_with(R"(
    mov.u32 %r1, %tid.x; ld.param.u64 %rd0, [a]; mad.wide.u32 %rd0, %r1, 4, %rd0;
    st.global.u32 [%rd0], %r1;)");
  const LaunchResult result =
      gpu.device.launch(gpu.prepare(ptx, {{}, {256}}, {out}), Timing::functional);
  EXPECT_THAT(result.fault ? result.fault->what() : "", HasSubstr("thread (100,0,0)"));
  EXPECT_EQ(gpu.download<uint32_t>(out, 100)[95], 95);
}

TEST(Gangs, CountWhatATimedRunCounts) {
  // Warps leave the loop one by one, and the guard is true for some, for none or for all.
  const std::string ptx = kernel_with(R"(
      mov.u32 %r1, %tid.x; shr.u32 %r2, %r1, 4; shl.b32 %r4, %r1, 2;
    LOOP:
      add.u32 %r3, %r3, 7; setp.lt.u32 %p1, %r3, %r1;
      @%p1 st.shared.u32 [%r4], %r3; @!%p1 add.u32 %r5, %r5, 1;
      add.u32 %r6, %r6, 1; setp.lt.u32 %p2, %r6, %r2; @%p2 bra LOOP;)");
  TestGpu gpu;
  const Shape shape{{2}, {kThreads}, uint64_t{4} * kThreads};
  const Profile untimed = gpu.run(ptx, shape).profile;
  const Profile timed = gpu.run(ptx, shape, {}, Timing::timed).profile;
  EXPECT_EQ(untimed.by_active_lanes, timed.by_active_lanes);
  for (Pc pc = 0; pc < timed.operations.size(); ++pc) {
    EXPECT_EQ(untimed.operations[pc].executions, timed.operations[pc].executions) << pc;
    EXPECT_EQ(untimed.operations[pc].lanes, timed.operations[pc].lanes) << pc;
  }
}

TEST(Gangs, AWarpThatSpinsLetsALaterOneOfItsTeamGoOn) {
  TestGpu gpu;
  const Address out = gpu.zeros(4);
  gpu.run(kernel_with(R"(
      mov.u32 %r1, %tid.x; setp.ge.u32 %p1, %r1, 32; @%p1 bra GIVE;
    WAIT:
      ld.volatile.shared.u32 %r2, [0]; setp.eq.u32 %p2, %r2, 0; @%p2 bra WAIT;
      ld.param.u64 %rd0, [a]; st.global.u32 [%rd0], %r2; ret;
    GIVE:
      st.volatile.shared.u32 [0], 9;)"),
          {{}, {64}, 4}, {out});
  EXPECT_EQ(gpu.download<uint32_t>(out, 1)[0], 9);
}

}  // namespace
}  // namespace heddle::test
