// Objects that are reused rather than allocated. They never move, and live as long as the pool.
#pragma once

#include <heddle/arena.hpp>

namespace heddle {

template <class Item>
class Pool {
 public:
  /// The item holds whatever its last user left in it.
  Item& take() {
    if (free_.empty()) [[unlikely]] {
      grow();
    }
    Item& item = *free_.back();
    free_.pop_back();
    return item;
  }

  void give_back(Item& item) { free_.push_back(&item); }

 private:
  [[gnu::noinline]] void grow() { free_.push_back(&items_.emplace_back()); }

  ArenaVector<Item*> free_;
  ArenaDeque<Item> items_;
};

}  // namespace heddle
