// An array that is searched a row at a time, and is too large to stay in the host's cache.
#pragma once

#include <cstddef>
#include <heddle/arena.hpp>

#include "support/prefetch.hpp"

namespace heddle {

template <class Item>
class RowTable : public ArenaVector<Item> {
 public:
  /// The host starts to load the row now, so it need not first learn which item is wanted.
  Item* row(size_t first, size_t length) {
    Item* const begin = this->data() + first;
    prefetch(begin);
    prefetch(begin + length / 2);
    prefetch(begin + length - 1);
    return begin;
  }
};

}  // namespace heddle
