// The whole-warp paths of loads, stores, shuffles, the coalescer and the banks, against the
// lane-by-lane ones that simulator.vectorize=false leaves.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <map>
#include <numeric>
#include <random>

#include "tests/harness/gpu.hpp"

namespace heddle::test {
namespace {

constexpr size_t kWords = 4096;

/// Threads from `first` up to `last` copy an element through shared memory and back. Each takes
/// the element (thread >> shift) * stride + skew.
std::string random_copy(std::mt19937& random) {
  static constexpr std::array kTypes = {"u8 %r8", "u16 %r8", "u32 %r8", "v2.u32 {%r8, %r9}",
                                        "v4.u32 {%r8, %r9, %r10, %r11}"};
  const unsigned size = random() % kTypes.size();
  const std::string_view typed = kTypes.at(size);
  const bool is_whole = random() % 2 == 0;
  return kernel_with(fmt::format(R"(
    mov.u32 %r0, %tid.x;
    setp.ge.u32 %p0, %r0, {first};
    setp.lt.and.u32 %p0, %r0, {last}, %p0;
    shr.u32 %r1, %r0, {shift};
    mad.lo.u32 %r1, %r1, {stride}, {skew};
    shl.b32 %r1, %r1, {size};
    cvt.u64.u32 %rd0, %r1;
    ld.param.u64 %rd1, [a];
    ld.param.u64 %rd2, [b];
    add.u64 %rd1, %rd1, %rd0;
    add.u64 %rd2, %rd2, %rd0;
    @%p0 ld.global.{type} {value}, [%rd1];
    @%p0 st.shared.{type} [%r1], {value};
    @%p0 ld.shared.{type} {value}, [%r1];
    @%p0 st.global.{type} [%rd2], {value};
    ret;)",
                                 fmt::arg("first", is_whole ? 0 : random() % 20),
                                 fmt::arg("last", is_whole ? 64 : 20 + random() % 44),
                                 fmt::arg("shift", random() % 2 * (random() % 5)),
                                 fmt::arg("stride", 1 + random() % 2 * (random() % 9)),
                                 fmt::arg("skew", random() % 2 * (random() % 40)),
                                 fmt::arg("size", size),
                                 fmt::arg("type", typed.substr(0, typed.find(' '))),
                                 fmt::arg("value", typed.substr(typed.find(' ')))));
}

/// Each lane has its own offset and segment, hashed from the words at `a`.
std::string scrambled_shuffle(const char* mode) {
  return kernel_with(fmt::format(R"(
    mul.wide.u32 %rd0, %tid.x, 8;
    ld.param.u64 %rd1, [a];
    ld.param.u64 %rd2, [b];
    add.u64 %rd1, %rd1, %rd0;
    add.u64 %rd2, %rd2, %rd0;
    ld.global.v2.u32 {{%r1, %r2}}, [%rd1];
    mul.hi.u32 %r1, %r1, 0x9e3779b9;
    mul.hi.u32 %r2, %r2, 0x7f4a7c15;
    mul.lo.u32 %r2, %r2, %r1;
    shfl.sync.{}.b32 %r1|%p1, %r1, %r1, %r2, -1;
    selp.u32 %r2, 1, 0, %p1;
    st.global.v2.u32 [%rd2], {{%r1, %r2}};
    ret;)",
                                 mode));
}

auto outcome(TestGpu& gpu, const std::string& ptx) {
  std::vector<uint32_t> words(kWords);
  std::iota(words.begin(), words.end(), 0x01020304);
  const Address out = gpu.zeros(4 * kWords);
  const LaunchResult result =
      gpu.run(ptx, {{1}, {64}, 4 * kWords}, {gpu.upload(words), out}, Timing::timed);
  std::map<std::string_view, std::vector<uint64_t>> counters;
  for (const auto& [name, entry] : result.statistics.entries())
    counters[name].assign(entry.values.begin(), entry.values.end());
  return std::pair(counters, gpu.download<uint32_t>(out, kWords));
}

TEST(AccessShortcuts, ChangeNoValueAndNoCounter) {
  std::mt19937 random(1);
  for (const char* variation : {"warp.width=32", "warp.width=8", "warp.width=64",
                                "shared_memory.banks=8", "shared_memory.bank_width=8"}) {
    const Settings machine{variation, "memory.model=hierarchy"};
    TestGpu quick(machine);
    TestGpu plain(machine + Settings{"simulator.vectorize=false"});
    for (unsigned trial = 0; trial < 60; ++trial) {
      const std::string ptx = random_copy(random);
      ASSERT_EQ(outcome(quick, ptx), outcome(plain, ptx)) << variation << ptx;
    }
  }
}

TEST(ShuffleShortcut, ChangesNoValueAndNoCounter) {
  const Settings machine{"shuffle.topology=butterfly"};
  TestGpu quick(machine);
  TestGpu plain(machine + Settings{"simulator.vectorize=false"});
  for (const char* mode : {"up", "down", "bfly", "idx"}) {
    const std::string ptx = scrambled_shuffle(mode);
    EXPECT_EQ(outcome(quick, ptx), outcome(plain, ptx)) << mode;
  }
}

}  // namespace
}  // namespace heddle::test
