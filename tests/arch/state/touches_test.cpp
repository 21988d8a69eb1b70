#include "arch/state/touches.hpp"

#include <gmock/gmock.h>

namespace heddle {
namespace {

using testing::ElementsAre;

/// The line, and its valid and dirty sectors.
using Touch = std::array<uint64_t, 3>;

std::vector<Touch> listed(const Touches& touches) {
  std::vector<Touch> list;
  for (const CachedLine each : touches.list()) list.push_back({each.line, each.valid, each.dirty});
  return list;
}

Operation making(AccessKind access) {
  Operation op;
  op.access = access;
  return op;
}

TEST(Touches, NeighboursInOneLineMakeOne) {
  Footprint footprint{};
  footprint.global = LaneMask(0b1111);
  footprint.bytes = 4;
  footprint.addresses = {1280, 1280 + 96, 256 + 32, 1280};
  Touches touches;
  touches.add(making(AccessKind::load), footprint, 3);
  EXPECT_THAT(listed(touches),
              ElementsAre(Touch{10, 0b1001, 0}, Touch{2, 0b0010, 0}, Touch{10, 0b0001, 0}));
  EXPECT_EQ(uint64_t{touches.list()[0].holders}, CachedLine::kHome | CachedLine::kOddSms);
}

TEST(Touches, RangesAreCutAtLinesAndJoinedWithinThem) {
  Touches touches;
  touches.add(making(AccessKind::store), std::array<ByteRange, 2>{{{128 + 64, 200}, {480, 4}}}, 0);
  EXPECT_THAT(listed(touches), ElementsAre(Touch{1, 0b1100, 0b1100}, Touch{2, 0b1111, 0b1111},
                                           Touch{3, 0b1001, 0b1001}));
}

}  // namespace
}  // namespace heddle
