// The tags of a set-associative, sectored cache with hashed sets. It knows nothing of time.
//
// An empty way is filled first, then one whose line was marked as streaming; only then is the
// replacement policy asked.
#pragma once

#include <memory>
#include <vector>

#include "modules/memory/cache/replacement_policy.hpp"
#include "modules/memory/common/spread.hpp"
#include "modules/memory/messages/line_request.hpp"
#include "support/prefetch.hpp"
#include "support/working_set.hpp"

namespace heddle {

class TagArray {
 public:
  struct Tag {
    uint64_t valid : kSectorsPerLine = 0;  ///< Present, or on their way.
    uint64_t dirty : kSectorsPerLine = 0;  ///< A sector that is written in part is not yet valid.
    uint64_t streaming : 1 = 0;
    uint64_t key : 55 = 0;  ///< 0 in an empty way.

    Line line() const { return key & ~kInUse; }
  };

  /// The result of a look-up. It holds until the array next changes.
  struct Probe {
    Line line;
    size_t first_way;
    Tag* tag;  ///< Null if the line is absent.

    Sectors valid() const { return tag != nullptr ? tag->valid : 0; }
  };

  struct Placed {
    Tag& tag;
    Tag evicted;
  };

  TagArray(uint64_t bytes, unsigned ways, std::unique_ptr<ReplacementPolicy> policy);

  /// Changes nothing, so a request that then has to wait leaves no trace.
  Probe probe(Line line) {
    const size_t first_way = size_t{sets_(line).bucket} * ways_;
    if (tags_.empty()) return {line, first_way, nullptr};
    prefetch(&ranks_[first_way]);  // For use(), while the tags are on their way.
    // Every way is looked at, since the host could not predict where a search would stop.
    Tag* found = nullptr;
    const auto search = [&, key = key_of(line)](Tag* tag) {
      found = __builtin_expect_with_probability(tag->key == key, true, 0.5) ? tag : found;
    };
    Tag* tag = &tags_[first_way];
    for (const Tag* end = tag + ways_ / 8 * 8; tag != end; tag += 8) {
#pragma GCC unroll 8
      for (unsigned way = 0; way < 8; ++way) search(tag + way);
    }
    for (const Tag* end = tag + ways_ % 8; tag != end; ++tag) search(tag);
    return {line, first_way, found};
  }

  /// For an array that is too large to be listed: fetches what a look-up of the line reads.
  void prefetch_set(Line line) const {
    if (tags_.empty()) return;
    const size_t first_way = size_t{sets_(line).bucket} * ways_;
    prefetch(&tags_[first_way]);
    prefetch(&tags_[first_way + ways_ / 2]);
    prefetch(&tags_[first_way + ways_ - 1]);
    prefetch(&ranks_[first_way]);
  }

  /// Notes a use of the line, and gives it a way if it has none.
  Placed use(const Probe& probe, bool streaming = false);

  /// Drops every line. Host memory is spent only once a line comes in.
  void clear() { tags_.clear(); }
  /// Rounds down to whole sets, but keeps one. A change of size drops every line.
  void resize(uint64_t bytes);

  void list_state(WorkingSet& set) const {
    set.add_elements(tags_);
    set.add_elements(ranks_);
    set.add_object(*policy_);
  }

 private:
  static constexpr uint64_t kInUse = uint64_t{1} << 54;

  static uint64_t key_of(Line line) { return (line & (kInUse - 1)) | kInUse; }
  size_t choose_way(size_t first_way);

  Spread sets_;
  unsigned ways_;
  bool has_streamed_ = false;  ///< If not, a full set need not be searched for such lines.
  std::vector<Tag> tags_;
  std::vector<ReplacementPolicy::Rank> ranks_;
  std::unique_ptr<ReplacementPolicy> policy_;
};

}  // namespace heddle
