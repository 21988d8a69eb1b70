#include "modules/gpu/occupancy.hpp"

#include <gtest/gtest.h>

#include "runtime/config_file.hpp"

namespace heddle {
namespace {

/// The KiB that one resident block of so many KiB takes from L1.
uint64_t carved(const char* gpu, uint64_t kib, std::optional<unsigned> preference = {}) {
  const Config config = load_config(gpu, {"sm.max_blocks=1"});
  return compute_occupancy(config, {32, 8, kib << 10, 0, preference}).carved_bytes >> 10;
}

// The settings are those of the CUDA programming guide. A block of an A100 takes 1 KiB more.
TEST(Occupancy, SharedMemoryTakesOneOfHardwaresSettingsFromL1) {
  EXPECT_EQ(carved("v100", 0), 0);
  EXPECT_EQ(carved("v100", 1), 8);
  EXPECT_EQ(carved("v100", 33), 64);
  EXPECT_EQ(carved("v100", 65), 96);
  EXPECT_EQ(carved("a100", 0), 8);
  EXPECT_EQ(carved("a100", 64), 100);
  EXPECT_EQ(carved("a100", 100), 132);
  EXPECT_EQ(carved("a100", 0, 100), 164);
  EXPECT_EQ(carved("t4", 32), 0);  // It has 32 KiB of its own.
  EXPECT_EQ(carved("t4", 33), 32);
}

TEST(Occupancy, BarriersLimitTheBlocksOfAnH100) {
  const Occupancy occupancy = compute_occupancy(load_config("h100"), {32, 8, 0, 16});
  EXPECT_EQ(occupancy.blocks_per_sm, 64 / 16);
  EXPECT_EQ(name(occupancy.limiter), "barriers");
}

}  // namespace
}  // namespace heddle
