// Chooses which line of a full set to evict. A policy keeps one word for each line, its rank, and
// registers itself with Registry<ReplacementPolicy>. Each cache has an instance of its own.
#pragma once

#include <cstdint>
#include <span>

#include "support/arena.hpp"
#include "support/registry.hpp"

namespace heddle {

class ReplacementPolicy : public InArena {
 public:
  using Rank = uint32_t;

  virtual ~ReplacementPolicy() = default;

  /// The rank of a line that has just come in.
  virtual Rank on_insert() = 0;
  /// The new rank of a line that has been used again.
  virtual Rank on_hit(Rank rank) { return rank; }
  /// An index into `set`. The policy may age the ranks.
  virtual unsigned victim(std::span<Rank> set) = 0;
};

}  // namespace heddle
