#include "modules/memory/cache/replacement_policy.hpp"

#include <algorithm>

namespace heddle {

Seat cache_seat(uint64_t bytes, unsigned ways, unsigned index) {
  const auto sets = static_cast<unsigned>(std::max<uint64_t>(bytes / kLineBytes / ways, 1));
  return {.index = index, .sets = sets, .ways = ways};
}

const CacheAccess& ReplacementPolicy::access() const {
  if (access_ == nullptr || is_blind()) throw Error("a policy that is_blind() has no access()");
  return *access_;
}

unsigned ReplacementPolicy::most_distant(std::span<Rank> set, Rank mask) {
  const auto farthest = std::ranges::max_element(set, {}, [&](Rank rank) { return rank & mask; });
  const Rank ageing = mask - (*farthest & mask);
  for (Rank& rank : set) rank += ageing;
  return farthest - set.begin();
}

}  // namespace heddle
