#include "modules/scheduler/scoreboard.hpp"

#include <gmock/gmock.h>

#include <array>

namespace heddle::test {
namespace {

Operation writing(std::span<const Row> destinations) {
  Operation operation{.rows = destinations.data(),
                      .destination_count = static_cast<uint8_t>(destinations.size()),
                      .guard = {}};
  operation.summarize();
  return operation;
}

TEST(Scoreboard, ARowThatItDoesNotHoldIsNoHazard) {
  const std::array general = {Row(Row::Kind::general, 0), Row(Row::Kind::general, 1)};
  for (const bool paired : {false, true}) {
    Scoreboard scoreboard;
    scoreboard.reset(4, general.size(), paired);
    for (unsigned stream = 0; stream < 4; ++stream) {
      scoreboard.reserve(stream, writing(general), 5, Write::usable_at(100), LaneMask::first(32));
    }
    const auto usable = [&](std::span<const Row> rows) {
      return scoreboard.find_hazard(0, writing(rows), LaneMask::first(32)).write.usable();
    };
    EXPECT_EQ(usable(general), 100U);
    for (uint32_t index = general.size(); index < 10; ++index) {
      EXPECT_EQ(usable(std::array{Row(Row::Kind::special, index)}), 0U) << index;
    }
  }
}

}  // namespace
}  // namespace heddle::test
