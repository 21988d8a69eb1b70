// What an untimed launch leaves for those that are timed: its trail through the cache, and for
// sampling also a journal and an account of its work. All three are kept by legs of its blocks.
#pragma once

#include <vector>

#include "arch/consistency/journal.hpp"
#include "arch/execution/trail.hpp"
#include "arch/state/profile.hpp"

namespace heddle {

/// What some blocks did, as far as that bears on their time.
struct Work {
  uint64_t blocks = 0;
  uint64_t operations = 0;
  std::vector<uint64_t> executions;  ///< By Pc.
  Trail::Counts memory;
  // Of the operations of each block's longest warp, which decide how long the block lives.
  uint64_t longest_path = 0;
  double paths = 0;
  double squared_paths = 0;

  void operator+=(const Work& other);
};

Work sum_of(std::span<const Work> legs);

class Survey {
 public:
  explicit Survey(Trail& kept) : trail(kept) {}
  /// `first_blocks` are those of the legs, rising from 0.
  Survey(Trail& kept, Journal& reused, std::vector<uint64_t> first_blocks);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;
  ~Survey();

  /// The first block of the next leg.
  uint64_t milestone() const {
    return legs_.size() < first_blocks_.size() ? first_blocks_[legs_.size()] : UINT64_MAX;
  }
  /// These take the launch's profile so far.
  void pass_milestone(const Profile& profile);
  void end(const Profile& profile);
  void note_block(uint64_t number, uint64_t longest_path);

  std::span<const Work> legs() const { return legs_; }
  /// By number, for sampling. Only the first blocks of a large grid have one.
  std::span<const uint64_t> paths_by_block() const { return paths_; }
  uint64_t first_block(size_t leg) const { return first_blocks_[leg]; }

  Trail& trail;
  Journal* const journal = nullptr;
  bool legs_overlap = false;  ///< One began before the last had ended, so their work is mixed.

 private:
  const std::vector<uint64_t> first_blocks_;
  std::vector<Work> legs_;
  std::vector<uint64_t> paths_;
  // At the start of the present leg.
  std::vector<uint64_t> executions_;
  Trail::Counts counts_;
};

}  // namespace heddle
