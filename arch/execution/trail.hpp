// The lines that untimed launches have lately touched, in order. Played into an L2 of any design,
// they leave it much as running those launches would have.
//
// A line that was touched a moment ago is not listed again, and only the last few cachefuls are
// kept. Within a launch the trail has legs, so that it can also be played up to the start of each.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "arch/consistency/line_index.hpp"
#include "arch/state/cached_line.hpp"

namespace heddle {

/// Visits the lines of a copy from the host that can stay in a cache of that size: the last ones.
template <class Visit>
void for_each_host_line(Address address, uint64_t bytes, uint64_t cache_bytes, const Visit& visit) {
  const uint64_t kept = std::min(bytes, cache_bytes);
  for_each_line(address + bytes - kept, kept,
                [&](Line line, unsigned first, unsigned count, size_t /*done*/) {
                  visit(CachedLine{sectors_of(first, count), 0, 0, line});
                });
}

class Trail {
 public:
  /// Of all touches so far.
  struct Counts {
    uint64_t touches = 0;
    uint64_t sectors = 0;
    uint64_t fresh_lines = 0;   ///< Those that the cache would probably have missed,
    uint64_t written_back = 0;  ///< and those of them that would have displaced a dirty line.
  };

  explicit Trail(uint64_t cache_bytes);

  void add(std::span<const CachedLine> touches);
  /// One that must stand by itself, as a copy from the host does.
  void append(CachedLine entry);
  const Counts& counts() const { return counts_; }

  /// Returns its number, from 0.
  size_t begin_leg();
  /// Makes all legs part of the past.
  void end_legs();

  /// Later touches change no entry that there is now. Returns the number of the next, from 0.
  uint64_t seal() { return sealed_ = next_; }
  /// Visits what still matters of the entries from number `from` up to the start of a leg, or to
  /// the end if there is no such leg.
  void play(uint64_t from, size_t leg, const std::function<void(CachedLine)>& visit) const;

 private:
  /// The low bits of an entry's number, and of its line.
  struct Sighting {
    uint32_t number = 0;
    uint32_t line = 0;
  };
  /// A place in the trail.
  struct Mark {
    size_t index = 0;
    uint64_t number = 0;
  };

  /// Drops the entries of the present leg that can no longer matter.
  void trim();

  const uint64_t capacity_;  ///< Of the cache, in lines.
  const uint64_t kept_;
  std::vector<CachedLine> entries_;  ///< The past, and then the legs.
  std::vector<Mark> legs_;           ///< Where each begins.
  uint64_t next_ = 0;
  uint64_t sealed_ = 0;
  LineIndex<Sighting> newest_;
  Counts counts_;
};

}  // namespace heddle
