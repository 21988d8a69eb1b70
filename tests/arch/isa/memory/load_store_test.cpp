#include <fmt/format.h>

#include <numeric>

#include "arch/execution/observer.hpp"
#include "tests/arch/isa/memory/fixture.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

using LoadStore = MemoryTest;
ON_BOTH_PATHS(LoadStore);

struct Form {
  const char* type;
  const char* value;
  unsigned bytes;
};

constexpr auto kForms = std::to_array<Form>({
    {"u8", "%r8", 1},
    {"b16", "%h0", 2},
    {"f32", "%f0", 4},
    {"s64", "%rd8", 8},
    {"v2.u8", "{%h0, %h1}", 2},
    {"v4.s8", "{%r8, %r9, %r10, %r11}", 4},
    {"v4.u16", "{%h0, %h1, %h2, %h3}", 8},
    {"v2.f32", "{%f0, %f1}", 8},
    {"v4.b32", "{%r8, %r9, %r10, %r11}", 16},
    {"v2.f64", "{%fd0, %fd1}", 16},
    {"b128", "wide", 16},
    {"v4.u64", "{%rd8, %rd9, %rd10, %rd11}", 32},
    {"v8.f32", "{%f0, %f1, %f2, %f3, %f4, %f5, %f6, %f7}", 32},
});

/// Each thread reads a slot number, and unless it is -1 takes that slot of the input to the same
/// slot of the output, by way of the given space.
std::string relay(const Form& form, const std::string& space, bool generic) {
  return fmt::format(R"(
      .reg .b128 wide; .{0} .align 32 .b8 staging[2048];
      mad.wide.u32 %rd3, %r0, 4, %rd1; ld.global.s32 %r1, [%rd3]; setp.ge.s32 %p0, %r1, 0;
      mad.wide.s32 %rd4, %r1, {1}, %rd0;
      {2} %rd5, staging; mad.wide.s32 %rd5, %r1, {1}, %rd5; add.u64 %rd5, %rd5, 64;
      @%p0 ld{3}.{5} {6}, [%rd4];
      @%p0 st{4}.{5} [%rd5+-64], {6};
      ld{3}.{5} {6}, [%rd0+4096];
      @%p0 ld{4}.{5} {6}, [%rd5+-64];
      @%p0 st{3}.{5} [%rd4+2048], {6};)",
                     space, form.bytes, generic ? "cvta." + space + ".u64" : "mov.u64",
                     generic ? "" : ".global", generic ? "" : "." + space, form.type, form.value);
}

TEST_P(LoadStore, MoveExactlyTheEnabledLanesBytesInEveryShapeAndSpace) {
  constexpr unsigned kThreads = 61;
  TestGpu wide(settings() + Settings{"warp.width=64"});
  TestGpu narrow(settings() + Settings{"warp.width=4"});
  const std::array machines = {&gpu, &wide, &narrow};
  for (const Form& form : kForms) {
    for (unsigned variant = 0; variant < 12; ++variant) {
      std::vector<int32_t> slots(kThreads);
      std::iota(slots.begin(), slots.end(), 0);
      if (random() % 2 == 0) std::ranges::shuffle(slots, random);
      const uint64_t mask = std::array{~uint64_t{0}, random(), low_bits(40) << 5}[random() % 3];
      const Bytes before = random_bytes(4096 + 32);
      Bytes expected = before;
      for (unsigned thread = 0; thread < kThreads; ++thread) {
        const unsigned at = slots[thread] * form.bytes;
        if ((mask >> thread & 1) != 0) {
          std::copy_n(&before[at], form.bytes, &expected[2048 + at]);
        } else {
          slots[thread] = -1;
        }
      }
      TestGpu& machine = *machines[variant % 3];
      const Address data = machine.upload(before);
      machine.run(kernel(relay(form, variant < 6 ? "shared" : "local", variant % 2 == 0)),
                  {.grid = {}, .block = {kThreads}}, {data, machine.upload(slots)});
      ASSERT_EQ(machine.download<uint8_t>(data, before.size()), expected) << form.type << variant;
    }
  }
}

TEST_P(LoadStore, NarrowLoadsExtendByTheirType) {
  const Address data = gpu.upload<uint64_t>({0x8081'8283'8485'8687, 0, 0, 0, 0, 0});
  gpu.run(kernel(R"(ld.global.s8 %rd3, [%rd0]; ld.global.u8 %rd4, [%rd0];
                    ld.global.s16 %rd5, [%rd0+2]; ld.global.s32 %rd6, [%rd0+4];
                    ld.global.b32 %rd7, [%rd0+4];
                    st.u64 [%rd0+8], %rd3; st.u64 [%rd0+16], %rd4; st.u64 [%rd0+24], %rd5;
                    st.u64 [%rd0+32], %rd6; st.u64 [%rd0+40], %rd7;)"),
          {}, {data});
  EXPECT_THAT(gpu.download<uint64_t>(data + 8, 5),
              ElementsAre(0xffff'ffff'ffff'ff87, 0x87, 0xffff'ffff'ffff'8485, 0xffff'ffff'8081'8283,
                          0x8081'8283));
}

constexpr const char* kSpaces = ".const .u32 c[2] = {5, 6}; .shared .u32 s[2]; .global .u32 g = 9;";
/// Thread 0 to 3 get a generic %rd3 that points to 9, 7, 8 and 6, each in another space.
constexpr const char* kOnePerSpace = R"(
    .local .u32 l; st.local.u32 [l], 8; st.shared.u32 [s+4], 7;
    cvta.global.u64 %rd3, g;
    setp.eq.u32 %p0, %r0, 1; @%p0 cvta.shared.u64 %rd3, s+4;
    setp.eq.u32 %p0, %r0, 2; @%p0 cvta.local.u64 %rd3, l;
    setp.eq.u32 %p0, %r0, 3; @%p0 cvta.const.u64 %rd3, c+4;)";

TEST_P(LoadStore, OneGenericLoadReachesSeveralSpaces) {
  EXPECT_THAT(results(kOnePerSpace + std::string("ld.u32 %r1, [%rd3];"), 4, kSpaces),
              ElementsAre(9, 7, 8, 6));
}

TEST_P(LoadStore, IsspacepAndCvtaUndoCvta) {
  const std::array<std::string, 4> spaces = {"global", "shared", "local", "const"};
  for (unsigned i = 0; i < spaces.size(); ++i) {
    std::vector<uint32_t> expected(4);
    expected[i] = std::array{9, 7, 8, 6}[i];
    const std::string test = fmt::format(
        "isspacep.{0} %p1, %rd3; cvta.to.{0}.u64 %rd4, %rd3; mov.u32 %r1, 0; @%p1 ld.{0}.u32 %r1, "
        "[%rd4];",
        spaces[i]);
    EXPECT_EQ(results(kOnePerSpace + test, 4, kSpaces), expected) << spaces[i];
  }
}

TEST_P(LoadStore, TheLowWordOfAGenericSharedAddressIsItsOffset) {
  EXPECT_THAT(results("st.shared.u32 [s+4], 3; cvta.shared.u64 %rd3, s; cvt.u32.u64 %r2, %rd3;"
                      "ld.shared.u32 %r1, [%r2+4];",
                      2, kSpaces),
              Each(3));
}

TEST_P(LoadStore, ParametersAndConstantsCanBeIndexed) {
  EXPECT_THAT(results("mov.u64 %rd3, c; mad.wide.u32 %rd3, %r0, 4, %rd3; ld.const.u32 %r1, [%rd3];",
                      2, kSpaces),
              ElementsAre(5, 6));
  EXPECT_THAT(results("cvta.param.u64 %rd3, b; ld.u64 %rd4, [%rd3]; setp.eq.u64 %p0, %rd4, %rd1;"
                      "selp.u32 %r1, 1, 0, %p0;",
                      2),
              Each(1));
}

TEST_P(LoadStore, GenericAddressesWorkWith32Bits) {
  DeviceOptions options;
  options.address_bits = 32;
  TestGpu small(settings(), options);
  const Address out = small.zeros(8);
  small.run(R"(.version 3.0
      .target sm_20
      .entry k(.param .u32 out) {
        .reg .u32 r<5>; .shared .u32 s; .local .u32 l;
        ld.param.u32 r0, [out]; cvta.shared.u32 r1, s; cvta.local.u32 r2, l;
        st.u32 [r1], 4; st.u32 [r2], 5; ld.shared.u32 r3, [s];
        cvta.to.local.u32 r2, r2; ld.local.u32 r4, [r2]; st.v2.u32 [r0], {r3, r4};
      })",
            {}, {out});
  EXPECT_THAT(small.download<uint32_t>(out, 2), ElementsAre(4, 5));
}

TEST_P(LoadStore, AWarpMaySpanBuffersAndAFourGibibyteBoundary) {
  constexpr uint64_t kBoundary = uint64_t{1} << 32;
  const Address first = gpu.upload<uint32_t>({1});
  const Address large = gpu.zeros(2 * kBoundary + 64);
  const Address edge = round_up(large + 8, kBoundary);
  const std::vector<Address> places = {edge - 4, edge, edge + kBoundary - 4, large, first};
  for (uint32_t i = 0; i < 4; ++i) gpu.device.write(places[i], std::as_bytes(std::span(&i, 1)));
  for (const unsigned threads : {2U, 3U, 5U}) {
    const Address out = gpu.zeros(20);
    gpu.run(kernel("mad.wide.u32 %rd3, %r0, 8, %rd1; ld.u64 %rd3, [%rd3]; ld.u32 %r1, [%rd3];"
                   "mad.wide.u32 %rd3, %r0, 4, %rd0; st.u32 [%rd3], %r1;"),
            {.grid = {}, .block = {threads}}, {out, gpu.upload(places)});
    std::vector<uint32_t> expected = {0, 1, 2, 3, 1};
    expected.resize(threads);
    EXPECT_EQ(gpu.download<uint32_t>(out, threads), expected);
  }
}

TEST_P(LoadStore, FaultsNameTheAddressTheThreadAndTheNearestBuffer) {
  const std::string each = "mad.wide.u32 %rd3, %r0, 4, %rd0;";
  EXPECT_EQ(fault_of(each + "st.u32 [%rd3], 1;"), "");
  EXPECT_THAT(fault_of(each + "st.u32 [%rd3+4], 1;"),
              AllOf(HasSubstr("bad_address"), HasSubstr("(31,0,0)"),
                    HasSubstr("0 bytes past the end of buffer 'buffer1'")));
  EXPECT_THAT(fault_of(each + "ld.global.u32 %r1, [%rd3+-8];"),
              HasSubstr("8 bytes before the start of buffer 'buffer2'"));
  EXPECT_THAT(fault_of(each + "ld.v2.u32 {%r1, %r2}, [%rd3];"),
              AllOf(HasSubstr("misaligned_address"), HasSubstr("(1,0,0)")));
  EXPECT_THAT(fault_of("ld.u32 %r1, [%rd1];"), HasSubstr("null pointer"));
  EXPECT_THAT(fault_of("ld.shared.u32 %r1, [s+8];", kSpaces), HasSubstr("shared memory (8 bytes)"));
  EXPECT_THAT(fault_of(".local .u32 l; st.local.u32 [l+64], 1;"), HasSubstr("local memory"));
  EXPECT_THAT(fault_of("ld.const.u32 %r1, [c+4096];", kSpaces), HasSubstr("constant memory"));
  EXPECT_THAT(fault_of("cvta.param.u64 %rd3, a; st.u32 [%rd3], 1;"), HasSubstr("read-only"));
  EXPECT_THAT(fault_of("cvta.shared.u64 %rd3, s; ld.global.u32 %r1, [%rd3];", kSpaces),
              HasSubstr("bad_address"));
}

TEST_P(LoadStore, AForgivenNearMissWarnsOncePerLineAndTouchesNothing) {
  gpu.device.memory().set_near_miss(NearMiss::warning);
  const Address data = gpu.upload(std::vector<uint32_t>(16, 7));
  const Address out = gpu.upload(std::vector<uint32_t>(32, 9));
  const LaunchResult result = gpu.run(kernel(R"(
      mad.wide.u32 %rd3, %r0, 4, %rd0; mad.wide.u32 %rd4, %r0, 4, %rd1; st.u32 [%rd3], 3;
      ld.u32 %r1, [%rd3]; st.u32 [%rd4], %r1;)"),
                                      {.grid = {3}}, {data, out});
  std::vector<uint32_t> expected(16, 3);
  expected.resize(32);
  EXPECT_EQ(gpu.download<uint32_t>(out, 32), expected);
  ASSERT_EQ(result.findings.size(), 2);
  EXPECT_EQ(result.findings[0].kind, "near_miss");
  EXPECT_EQ(result.findings[0].line + 1, result.findings[1].line);
  EXPECT_THAT(fault_of("st.u32 [%rd0+1000000], 1;"), HasSubstr("bad_address"));
}

TEST_P(LoadStore, AForgivenLoadAcrossTheEndKeepsWhatLiesInside) {
  gpu.device.memory().set_near_miss(NearMiss::warning);
  const Address data = gpu.upload(std::vector<uint32_t>{1, 2, 3, 4, 5, 6, 7});
  const Address out = gpu.zeros(16);
  gpu.run(
      kernel("ld.v4.u32 {%r1, %r2, %r3, %r4}, [%rd0+16]; st.v4.u32 [%rd1], {%r1, %r2, %r3, %r4};"),
      {}, {data, out});
  EXPECT_EQ(gpu.download<uint32_t>(out, 4), (std::vector<uint32_t>{5, 6, 7, 0}));
}

TEST_P(LoadStore, TheFootprintHasEachEnabledLanesAddress) {
  struct : Observer {
    void executed(const Context& context) override {
      if (context.operation->access == AccessKind::store) seen.push_back(*context.footprint);
    }
    std::vector<Footprint> seen;
  } watcher;
  gpu.device.observe(watcher);
  const Address data = gpu.zeros(1024);
  gpu.run(kernel(R"(.shared .align 8 .b8 tile[512]; setp.gt.u32 %p0, %r0, 27;
                    mad.wide.u32 %rd3, %r0, 16, %rd0; @%p0 st.u64 [%rd3+8], 0;
                    cvta.shared.u64 %rd3, tile; add.u64 %rd3, %rd3, %rd2; st.u8 [%rd3+3], 0;)"),
          {}, {data});
  ASSERT_EQ(watcher.seen.size(), 2);
  EXPECT_EQ(watcher.seen[0].global, LaneMask(0xf000'0000));
  EXPECT_EQ(watcher.seen[0].bytes, 8);
  EXPECT_EQ(watcher.seen[0].addresses[29], data + 29 * 16 + 8);
  EXPECT_EQ(watcher.seen[1].shared, LaneMask::first(32));
  EXPECT_TRUE(watcher.seen[1].global.none());
  EXPECT_EQ(watcher.seen[1].addresses[5], 8);
}

TEST_P(LoadStore, HintsAndOrderingsChangeNoValue) {
  EXPECT_THAT(results(R"(
      createpolicy.fractional.L2::evict_last.L2::evict_unchanged.b64 %rd5, 0.5;
      createpolicy.range.global.L2::evict_first.b64 %rd6, [%rd1], 128, 256;
      createpolicy.cvt.L2.b64 %rd6, %rd6;
      st.release.gpu.global.L1::no_allocate.L2::cache_hint.u32 [%rd1], 1, %rd5;
      st.wt.u32 [%rd1+4], 2; st.volatile.u32 [%rd1+8], 4; st.mmio.relaxed.sys.u32 [%rd1+12], 8;
      membar.gl; fence.acq_rel.cta; fence.sc.sys; fence.proxy.async.shared::cta; membar.proxy.alias;
      fence.mbarrier_init.release.cluster; prefetch.global.L2::evict_last [%rd1]; prefetch.L1 [%rd2];
      prefetchu.L1 [%rd1]; applypriority.global.L2::evict_normal [%rd1], 128;
      discard.global.L2 [%rd1+128], 128;
      ld.global.nc.L1::evict_last.L2::cache_hint.L2::256B.u32 %r1, [%rd1], %rd6;
      ld.acquire.sys.u32 %r2, [%rd1+4]; ld.lu.u32 %r3, [%rd1+8]; ldu.global.u32 %r4, [%rd1+12];
      add.u32 %r1, %r1, %r2; add.u32 %r1, %r1, %r3; add.u32 %r1, %r1, %r4;)",
                      3),
              Each(15));
}

TEST_P(LoadStore, IllegalFormsAreRefused) {
  EXPECT_THAT(error_of("st.const.u32 [%rd0], 1;"), HasSubstr("cannot be .const"));
  EXPECT_THAT(error_of("ld.shared.nc.u32 %r1, [%rd0];"), HasSubstr(".nc needs .global"));
  EXPECT_THAT(error_of("ld.release.gpu.u32 %r1, [%rd0];"), HasSubstr("release"));
  EXPECT_THAT(error_of("ld.v8.u64 %rd1, [%rd0];"), HasSubstr("256 bits"));
  EXPECT_THAT(error_of("cvta.u64 %rd1, %rd0;"), HasSubstr("state space"));
  EXPECT_THAT(error_of("red.global.exch.b32 [%rd0], 1;"), HasSubstr("only atom"));
  EXPECT_THAT(error_of("atom.add.f16 %h0, [%rd0], %h0;"), HasSubstr("noftz"));
  EXPECT_THAT(error_of("cp.async.cg.shared.global [%r1], [%rd0], 8;"), HasSubstr("must be 16"));
}

TEST(GlobalMemory, PlacesBuffersApartAndReusesAddressesOnlyWhenItMust) {
  GlobalMemory memory(32);
  const Address first = memory.allocate(1 << 30, "first");
  const Address second = memory.allocate(3, "second");
  EXPECT_EQ(second % 256, 0);
  EXPECT_GT(second, first + (1 << 30) + GlobalMemory::kNearBytes);
  EXPECT_EQ(memory.data(second + 1, 3), nullptr);
  EXPECT_FALSE(memory.free(first + 256));
  EXPECT_TRUE(memory.free(first));
  EXPECT_EQ(memory.find(first), nullptr);
  EXPECT_GT(memory.allocate(uint64_t{2} << 30, "third"), second);
  EXPECT_EQ(memory.allocate(1 << 30, "fourth"), first);
  EXPECT_THROW(memory.allocate(1 << 30, "fifth"), InputError);
  EXPECT_THROW(memory.allocate(UINT64_MAX, "sixth"), InputError);
}

TEST(GlobalMemory, PlacesABufferAtAnyFreeAddress) {
  GlobalMemory memory;
  EXPECT_EQ(memory.allocate_at(0x7fff'0000'0004, 8, "high"), 0x7fff'0000'0004);
  EXPECT_NE(memory.data(0x7fff'0000'0008, 4), nullptr);
  EXPECT_THROW(memory.allocate_at(0x7fff'0000'0000, 5, "across"), InputError);
  EXPECT_THROW(memory.allocate_at(AddressMap::of(64).windows, 4, "in a window"), InputError);
  EXPECT_THROW(memory.allocate_at(UINT64_MAX - 3, 8, "wrapping"), InputError);
}

TEST(GlobalMemory, SharesBytesWithTheHostAtOneAddress) {
  GlobalMemory memory;
  memory.allocate(100, "before");
  const Address variable = memory.allocate(8, "variable");
  *memory.data(variable, 1) = std::byte{5};
  memory.share_with_host(variable);
  EXPECT_EQ(*std::bit_cast<uint8_t*>(variable), 5);
  std::array<std::byte, 16> host{};
  EXPECT_TRUE(memory.borrow(std::span(host).subspan(4), "host"));
  EXPECT_FALSE(memory.borrow(host, "again"));
  EXPECT_EQ(memory.data(std::bit_cast<Address>(&host[8]), 8), &host[8]);
}

}  // namespace
}  // namespace heddle::test
