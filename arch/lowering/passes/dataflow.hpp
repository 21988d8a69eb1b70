// Where values come from. Compilers give nearly every PTX register one writer, so asking about
// those alone finds almost all that SSA form would.
#pragma once

#include <optional>
#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// It stays true while a pass rewrites sources, but not once nodes or destinations change.
class Dataflow {
 public:
  /// A node's place in the order of the blocks.
  using Site = uint32_t;

  explicit Dataflow(Routine& routine);

  Site size() const { return static_cast<Site>(nodes_.size()); }
  Node& node(Site site) const { return *nodes_[site]; }
  BlockId block_of(Site site) const { return blocks_[site]; }

  /// The register's only writer, if it is unguarded and every path to `reader` passes it.
  std::optional<Site> writer(const Value& value, Site reader) const;
  /// Whether `to` would read the value that `from` last read. Every path to `to` must pass `from`.
  bool is_unchanged(const Value& value, Site from, Site to) const;

 private:
  void number_dominator_tree(const Routine& routine);
  bool dominates(Site first, Site second) const;

  std::vector<Node*> nodes_;
  std::vector<BlockId> blocks_;
  std::vector<std::vector<Site>> writers_;  ///< By register, in order.
  std::vector<bool> is_parameter_;
  /// A block dominates those whose rank is from its `lowest_rank_` up to its own.
  std::vector<uint32_t> rank_;
  std::vector<uint32_t> lowest_rank_;
};

}  // namespace heddle::lowering
