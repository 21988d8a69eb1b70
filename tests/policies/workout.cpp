#include "tests/policies/workout.hpp"

#include <numeric>

namespace heddle::test {
namespace {

const char* const kBody = R"(
    ld.param.u64 %rd1, [a];
    ld.param.u64 %rd2, [b];
    mov.u32 %r1, %tid.x;
    mad.lo.u32 %r1, %ctaid.x, 128, %r1;
    mov.u32 %r2, 0;
    mov.u32 %r3, 0;
  TRIP:
    mad.lo.u32 %r5, %r4, 768, %r1;
    mad.wide.u32 %rd3, %r5, 32, %rd1;
    ld.global.u32 %r6, [%rd3];
    add.u32 %r2, %r2, %r6;
    add.u32 %r3, %r3, 1;
    mul.hi.u32 %r7, %r3, 1431655766;
    mad.lo.s32 %r4, %r7, -3, %r3;
    and.b32 %r8, %r1, 1;
    setp.eq.u32 %p1, %r8, 0;
    @%p1 bra EVEN;
    add.u32 %r2, %r2, 5;
  EVEN:
    shfl.sync.bfly.b32 %r2, %r2, 1, 31, -1;
    bar.sync 0;
    setp.lt.u32 %p2, %r3, 6;
    @%p2 bra TRIP;
    mad.wide.u32 %rd4, %r1, 4, %rd2;
    st.global.u32 [%rd4], %r2;
    ret;)";

/// Small caches, so that lines are evicted and DRAM has a queue.
const Settings kMachine{"gpu.sm_count=2",
                        "sm.schedulers=2",
                        "sm.max_blocks=2",
                        "memory.model=hierarchy",
                        "register_file.model=arbitrated",
                        "l1.size=8KiB",
                        "l1.ways=4",
                        "l2.size=16KiB",
                        "l2.ways=4",
                        "l2.slices=2",
                        "dram.channels=2",
                        "dram.channels_per_controller=1",
                        "dispatch.latency=40"};

DeviceOptions on_threads(unsigned threads) {
  DeviceOptions options;
  options.threads = threads;
  return options;
}

}  // namespace

Workout::Workout(const Settings& settings, unsigned threads) {
  TestGpu gpu(kMachine + settings, on_threads(threads));
  gpu.device.launch(gpu.prepare(kernel_with("ret;")), Timing::functional);
  std::vector<uint32_t> words(3 * kRowBytes / 4);
  std::iota(words.begin(), words.end(), 0);
  table = gpu.upload(words);
  const Address out = gpu.zeros(uint64_t{4} * kThreads);
  result =
      gpu.device.launch(gpu.prepare(kernel_with(kBody), {{kBlocks}, {kWarps * 32}}, {table, out}));
  sums = gpu.download<uint32_t>(out, kThreads);
}

std::vector<uint32_t> Workout::expected_sums() {
  std::vector<uint32_t> all(kThreads);
  for (unsigned trip = 0; trip < kTrips; ++trip) {
    for (unsigned t = 0; t < kThreads; ++t) all[t] += 8 * (trip % 3 * kThreads + t) + 5 * (t % 2);
    for (unsigned t = 0; t < kThreads; t += 2) std::swap(all[t], all[t + 1]);
  }
  return all;
}

}  // namespace heddle::test
