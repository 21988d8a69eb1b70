// The caches' index functions, with sets and conflicts worked out by hand.
#include "modules/memory/cache/set_index.hpp"

#include <gmock/gmock.h>

#include <set>

#include "tests/modules/memory/rig.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

/// The sets of `count` lines, `stride` apart.
std::vector<uint32_t> sets_of(std::string_view function, uint32_t sets, Line first, Line stride,
                              unsigned count) {
  SetIndex index(function);
  index.resize(sets);
  std::vector<uint32_t> result(count);
  for (unsigned i = 0; i < count; ++i) result[i] = index(first + i * stride);
  return result;
}

size_t distinct(const std::vector<uint32_t>& sets) {
  return std::set(sets.begin(), sets.end()).size();
}

TEST(SetIndex, ModuloPutsAStrideOfTheSetsInOne) {
  EXPECT_THAT(sets_of("modulo", 8, 3, 8, 4), ElementsAre(3, 3, 3, 3));
  EXPECT_THAT(sets_of("modulo", 6, 3, 8, 4), ElementsAre(3, 5, 1, 3));
}

TEST(SetIndex, XorSeesOnlyTheBitsJustAboveTheIndex) {
  EXPECT_THAT(sets_of("xor", 8, 3, 8, 4), ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(sets_of("xor", 8, 3, 64, 4), ElementsAre(3, 3, 3, 3));
  EXPECT_THAT(sets_of("xor", 8, 0, 9, 4), ElementsAre(0, 0, 0, 0));  // Octal 00, 11, 22 and 33.
}

TEST(SetIndex, PolynomialIsTheRemainder) {
  // Modulo x^3 + x + 1: x^3 is x + 1, x^4 is x^2 + x, and their sum is x^2 + 1.
  EXPECT_THAT(sets_of("polynomial", 8, 0, 8, 4), ElementsAre(0, 3, 6, 5));
  // The polynomial itself, and its products with x and x + 1.
  for (const Line line : {0b1011, 0b10110, 0b11101}) {
    EXPECT_THAT(sets_of("polynomial", 8, line, 0, 1), ElementsAre(0));
  }
}

TEST(SetIndex, ThePolynomialsAreTheFirstIrreducibleOnes) {
  // From the published tables. Of the lines 2^k to 2^(k+1) - 1, only the polynomial is in set 0.
  for (const uint32_t polynomial : {3, 7, 11, 19, 37, 67, 131, 283, 515, 1033, 2053, 4105}) {
    EXPECT_THAT(sets_of("polynomial", std::bit_floor(polynomial), polynomial, 0, 1), ElementsAre(0))
        << polynomial;
  }
}

TEST(SetIndex, PolynomialSpreadsEveryPowerOfTwoStrideOverAllSets) {
  for (uint32_t sets = 1; sets <= 256; sets *= 2) {
    for (unsigned shift = 0; shift < 44; ++shift) {
      ASSERT_EQ(distinct(sets_of("polynomial", sets, 0, Line{1} << shift, sets)), sets) << shift;
    }
  }
}

TEST(SetIndex, OtherSizesMixTheBitsOfTheirPowerOfTwo) {
  // Twelve sets have two such bits. Modulo x^2 + x + 1, x^2 is x + 1 and x^3 is 1.
  EXPECT_THAT(sets_of("xor", 12, 8, 12, 5), ElementsAre(8, 9, 10, 11, 8));
  EXPECT_THAT(sets_of("polynomial", 12, 8, 12, 4), ElementsAre(8, 11, 9, 10));
  EXPECT_THAT(sets_of("polynomial", 7, 2, 7, 3), ElementsAre(2, 2, 2));
}

TEST(SetIndex, EveryFunctionFillsAnyNumberOfSetsEvenly) {
  for (const Choice& function : SetIndex::choices()) {
    for (uint32_t sets = 1; sets <= 130; ++sets) {
      const auto round = sets_of(function.name, sets, Line{sets} * 0x12'3456'789a, 1, sets);
      ASSERT_EQ(distinct(round), sets) << function.name;
      ASSERT_EQ(std::ranges::max(round), sets - 1) << function.name;
    }
  }
}

/// Each cache has eight sets of one line.
const Settings kDirectMapped{"l1.size=1KiB", "l1.ways=1",   "l2.size=1KiB",
                             "l2.ways=1",    "l2.slices=1", "dram.channels=1"};

/// The hits in `cache` when four lines, 8, 64 and 11 apart, are read a second time.
std::vector<uint64_t> hits(const std::string& cache, const std::string& setting) {
  std::vector<uint64_t> result;
  for (const Address stride : {8, 64, 11}) {
    Rig rig(kDirectMapped + Settings{setting});
    std::vector<Access> lap(4);
    for (Address i = 0; i < lap.size(); ++i) {
      lap[i] = word(i * stride * kLineBytes);
      if (cache == "l2") lap[i].with(CacheOperator::cg);
    }
    rig.latencies(lap);
    rig.latencies(lap);
    result.push_back(rig.statistics[cache + ".hit_sectors"]);
  }
  return result;
}

TEST(SetIndex, ItDecidesWhichLinesEvictEachOther) {
  // Lines 0, 11, 22 and 33 are in sets 0, 3, 6 and 1 by modulo, in 0, 2, 4 and 5 by xor, and in
  // 0, 0, 0 and 6 by the polynomial.
  EXPECT_THAT(hits("l1", "l1.index=modulo"), ElementsAre(0, 0, 4));
  EXPECT_THAT(hits("l1", "l1.index=xor"), ElementsAre(4, 0, 4));
  EXPECT_THAT(hits("l1", "l1.index=polynomial"), ElementsAre(4, 4, 1));
  EXPECT_THAT(hits("l2", "l2.index=modulo"), ElementsAre(0, 0, 4));
  EXPECT_THAT(hits("l2", "l2.index=xor"), ElementsAre(4, 0, 4));
  EXPECT_THAT(hits("l2", "l2.index=polynomial"), ElementsAre(4, 4, 1));
}

TEST(SetIndex, ThePolynomialFollowsTheCarveOut) {
  // Four sets are left, whose polynomial is 7. Lines 0 and 11 no longer conflict, and 0 and 7 do.
  Rig rig(kDirectMapped + Settings{"l1.index=polynomial", "l1.min_size=512"});
  rig.begin_launch(512);
  for (const auto& [line, want] : {std::pair<Address, uint64_t>(11, 1), {7, 0}}) {
    rig.latencies({word(0), word(line * kLineBytes)});
    rig.latencies({word(0)});
    EXPECT_EQ(rig.statistics["l1.hit_sectors"], want) << line;
  }
}

}  // namespace
}  // namespace heddle::test
