#include "modules/fetch/instruction_cache.hpp"

#include <gtest/gtest.h>

#include <list>
#include <random>
#include <vector>

namespace heddle {
namespace {

TEST(InstructionCache, HitsWhereAListInOrderOfUseDoes) {
  std::mt19937 random(1);
  for (const auto& [sets, ways] : {std::pair{1U, 1U}, {1, 4}, {3, 2}, {8, 2}, {24, 4}}) {
    InstructionCache cache(sets, ways);
    std::vector<std::list<Address>> by_use(sets);
    for (int step = 0; step < 5000; ++step) {
      const Address line = random() % (size_t{2} * sets * ways);
      std::list<Address>& set = by_use[line % sets];
      const bool is_there = set.remove(line) != 0;
      set.push_front(line);
      if (set.size() > ways) set.pop_back();

      ASSERT_EQ(cache.look_up(line * kCodeLineBytes), is_there) << sets << " sets, step " << step;
      if (!is_there) cache.fill(line * kCodeLineBytes);
    }
  }
}

}  // namespace
}  // namespace heddle
