// Objects that are reused rather than allocated. They never move, and live as long as the pool.
#pragma once

#include <memory>
#include <vector>

#include "support/working_set.hpp"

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

  void list_state(WorkingSet& set) const {
    set.add_elements(free_);
    for (const auto& chunk : chunks_) set.add_bytes(chunk.get(), kChunkItems * sizeof(Item));
  }

 private:
  static constexpr size_t kChunkItems = 32;

  [[gnu::noinline]] void grow() {
    Item* chunk = chunks_.emplace_back(std::make_unique<Item[]>(kChunkItems)).get();
    for (size_t i = kChunkItems; i-- > 0;) free_.push_back(chunk + i);
  }

  std::vector<Item*> free_;
  std::vector<std::unique_ptr<Item[]>> chunks_;
};

}  // namespace heddle
