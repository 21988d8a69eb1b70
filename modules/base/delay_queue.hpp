// Things that a unit holds until a given cycle. Unlike on a link, a later one may overtake.
#pragma once

#include <cstdint>
#include <queue>
#include <tuple>

#include "arch/state/types.hpp"

namespace heddle {

template <class Item>
class DelayQueue {
 public:
  /// The unit must wake itself at `due`. Items that are due together leave in the order they came.
  void push(Cycle due, const Item& item) { heap_.push({due, pushed_++, item}); }
  bool ready(Cycle now) const { return !heap_.empty() && heap_.top().due <= now; }

  Item pop() {
    const Item item = heap_.top().item;
    heap_.pop();
    return item;
  }

 private:
  struct Entry {
    Cycle due;
    uint64_t order;
    Item item;

    bool operator<(const Entry& other) const {
      return std::tie(due, order) > std::tie(other.due, other.order);
    }
  };

  std::priority_queue<Entry> heap_;
  uint64_t pushed_ = 0;
};

}  // namespace heddle
