#include "modules/memory/cache/tag_array.hpp"

#include <algorithm>
#include <utility>

namespace heddle {

TagArray::TagArray(uint64_t bytes, unsigned ways, std::unique_ptr<ReplacementPolicy> policy,
                   SetIndex index)
    : index_(index), ways_(ways), policy_(std::move(policy)) {
  resize(bytes);
}

void TagArray::resize(uint64_t bytes) {
  const uint64_t sets = std::max<uint64_t>(bytes / kLineBytes / ways_, 1);
  if (sets == index_.sets()) return;
  clear();
  index_.resize(sets);
}

TagArray::Placed TagArray::use(const Probe& probe, bool streaming) {
  has_streamed_ |= streaming;
  if (probe.tag != nullptr) {
    ReplacementPolicy::Rank& rank = ranks_[probe.tag - tags_.data()];
    rank = policy_->on_hit(rank);
    probe.tag->streaming = streaming;
    return {*probe.tag, {}};
  }
  if (tags_.empty()) {
    tags_.resize(size_t{index_.sets()} * ways_);
    ranks_.resize(tags_.size());
    fingerprints_.assign(tags_.size() + kGroupWays, 0);
  }
  const size_t way = choose_way(probe.first_way);
  ranks_[way] = policy_->on_insert();
  fingerprints_[way] = fingerprint_of(probe.line);
  return {tags_[way], std::exchange(tags_[way], {0, 0, streaming, key_of(probe.line)})};
}

size_t TagArray::choose_way(size_t first_way) {
  // Ways fill in order and never empty singly, so a set is full once its last way is.
  const bool is_full = fingerprints_[first_way + ways_ - 1] != 0;
  for (size_t way = first_way; (!is_full || has_streamed_) && way < first_way + ways_; ++way) {
    if (is_full ? tags_[way].streaming != 0 : fingerprints_[way] == 0) return way;
  }
  return first_way + policy_->victim({&ranks_[first_way], ways_});
}

}  // namespace heddle
