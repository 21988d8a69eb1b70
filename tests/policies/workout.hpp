// A small launch that puts a question to every kind of policy.
#pragma once

#include <array>
#include <vector>

#include "tests/harness/gpu.hpp"

namespace heddle::test {

inline constexpr std::array kPolicyKeys = {
    "scheduler.policy", "dispatch.policy",       "reconvergence.policy",
    "shuffle.topology", "register_file.arbiter", "l1.replacement",
    "l1.bypass",        "l1.prefetcher",         "l2.replacement",
    "dram.scheduler"};
/// The help of a policy that a test has added.
inline constexpr const char* kForTheTest = "For the test";

/// The second launch of its GPU, which has two SMs of two schedulers, each with room for two
/// blocks.
struct Workout {
  static constexpr unsigned kBlocks = 6;
  static constexpr unsigned kWarps = 4;  ///< In a block.
  static constexpr unsigned kThreads = kBlocks * kWarps * 32;
  static constexpr unsigned kTrips = 6;
  /// Thread t reads the word t * 32 of row (trip mod 3), so a warp reads eight lines.
  static constexpr Address kRowBytes = Address{kThreads} * 32;
  static constexpr Pc kLoad = 8;
  static constexpr Pc kBarrier = 18;

  explicit Workout(const Settings& settings, unsigned threads = 1);
  static std::vector<uint32_t> expected_sums();

  Address table = 0;
  LaunchResult result;
  std::vector<uint32_t> sums;
};

}  // namespace heddle::test
