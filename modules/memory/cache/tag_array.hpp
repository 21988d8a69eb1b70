// The tags of a set-associative, sectored cache. It knows nothing of time.
//
// An empty way is filled first, then one whose line was marked as streaming; only then is the
// replacement policy asked. While it is watched, each use must first be announced.
#pragma once

#include <heddle/arena.hpp>
#include <heddle/bits.hpp>
#include <memory>

#include "modules/memory/cache/replacement_policy.hpp"
#include "modules/memory/cache/set_index.hpp"
#include "modules/memory/messages/line_request.hpp"
#include "support/byte_search.hpp"
#include "support/policy_host.hpp"
#include "support/row_table.hpp"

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
    Tag* tag;  ///< Both are null if the line is absent.
    ReplacementPolicy::Rank* rank;

    Sectors valid() const { return tag != nullptr ? tag->valid : 0; }
  };

  struct Placed {
    Tag& tag;
    Tag evicted;
  };

  TagArray(uint64_t bytes, unsigned ways, std::unique_ptr<ReplacementPolicy> policy,
           SetIndex index = SetIndex(), const PolicyHost* listeners = nullptr);

  /// Whether a policy wants to know who uses the cache.
  bool is_watched() const {
    using namespace event;
    return !is_blind_ || (listeners_ != nullptr && listeners_->hears<Hit, Miss, Eviction>());
  }
  /// Says whose the next use() of `line` is, and fills in the set. Returns the array's own copy.
  const CacheAccess& announce(Line line, const CacheAccess& access);
  /// Tells the listeners how the announced read fared. Call it before use().
  void report_read(const Probe& probe, Sectors fetched, Sectors merged) const {
    if (watch_) [[unlikely]] {
      publish_read(probe, fetched, merged);
    }
  }

  /// Changes nothing, so a request that then has to wait leaves no trace.
  Probe probe(Line line) {
    const size_t first_way = size_t{index_(line)} * ways_;
    if (tags_.empty()) return {line, first_way, nullptr, nullptr};
    Tag* const set = tags_.row(first_way, ways_);
    ReplacementPolicy::Rank* const ranks = ranks_.row(first_way, ways_);
    for (size_t group = 0; group < ways_; group += kGroupWays) {
      for (const unsigned bit : SetBits(may_hold(first_way + group, line))) {
        const size_t way = group + bit;
        if (set[way].key == key_of(line)) return {line, first_way, &set[way], &ranks[way]};
      }
    }
    return {line, first_way, nullptr, nullptr};
  }

  /// Notes a use of the line, and gives it a way if it has none.
  Placed use(const Probe& probe, bool streaming = false) {
    has_streamed_ |= streaming;
    if (probe.tag == nullptr) return insert(probe, streaming);
    *probe.rank = blaming(kPolicy, [&] { return policy_->on_hit(*probe.rank); });
    if (knows_tenants()) [[unlikely]] {
      watch_->tenants[probe.tag - tags_.data()].was_reused = true;
    }
    probe.tag->streaming = streaming;
    return {*probe.tag, {}};
  }

  /// Every line, by rising rank. Under LRU that is the order of their last uses.
  std::vector<Tag> contents() const;
  std::vector<Line> lines() const;

  /// Drops every line. Host memory is spent only once a line comes in.
  void clear();
  /// Rounds down to whole sets, but keeps one. A change of size drops every line.
  void resize(uint64_t bytes);

 private:
  struct Watch {
    struct Tenant {
      CacheAccess owner;
      bool was_reused = false;
    };

    CacheAccess current;
    SparseVector<Tenant> tenants;  ///< By way. Empty unless somebody hears of evictions.
  };

  static constexpr const char* kPolicy = "the replacement policy";
  static constexpr uint64_t kInUse = uint64_t{1} << 54;
  static constexpr size_t kGroupWays = kSearchedBytes;

  static uint64_t key_of(Line line) { return (line & (kInUse - 1)) | kInUse; }
  static uint8_t fingerprint_of(Line line) { return fibonacci_hash(key_of(line)) >> 57 | 0x80; }

  /// A bit for each of a group of ways that may hold the line. Those beyond the set's end do no
  /// harm, since their keys cannot match.
  unsigned may_hold(size_t first_way, Line line) const {
    return match_bytes(&fingerprints_[first_way], fingerprint_of(line));
  }

  bool knows_tenants() const { return watch_ && !watch_->tenants.empty(); }
  Placed insert(const Probe& probe, bool streaming);
  size_t choose_way(size_t first_way);
  void publish_read(const Probe& probe, Sectors fetched, Sectors merged) const;
  void change_tenant(size_t way);

  SetIndex index_;
  unsigned ways_;
  bool has_streamed_ = false;  ///< If not, a full set need not be searched for such lines.
  bool is_blind_;
  const PolicyHost* listeners_;
  std::unique_ptr<Watch> watch_;  ///< From the first announcement on.
  RowTable<Tag> tags_;
  /// Seven bits of each way's key and a top bit, or 0 if it is empty. A group of empty ones
  /// follows.
  ArenaVector<uint8_t> fingerprints_;
  RowTable<ReplacementPolicy::Rank> ranks_;
  std::unique_ptr<ReplacementPolicy> policy_;
};

}  // namespace heddle
