// Which bits of a block's registers and memory are undefined, and why.
#pragma once

#include <algorithm>
#include <vector>

#include "arch/program/operation.hpp"
#include "arch/state/grid.hpp"

namespace heddle::sanitizer {

enum class Cause : uint8_t {
  absent_source,  ///< A shuffle read a lane that took no part.
  outside_mask,   ///< A lane ran a shuffle whose member mask leaves it out.
  below_offset,   ///< shfl.up had no lane to read, and the check is the portable one.
  unwritten_register,
  unwritten_shared,
};

/// Where an undefined value began.
struct Origin {
  Pc pc = kNoPc;  ///< The shuffle, or the first read of what was never written.
  Cause cause = Cause::unwritten_register;
  uint8_t lane = 0;    ///< The lane that a shuffle gave it to.
  uint8_t source = 0;  ///< The lane that the shuffle read, or the operation's unwritten source row.
  bool is_computed : 1 =
      false;  ///< It has been through more than copies, so it is no mere padding.
  /// Its register has just been shifted or widened, and has no defined bits but those filled in.
  bool is_alone : 1 = false;

  bool is_shuffle() const { return cause <= Cause::below_offset; }
};

/// Stands beside one word.
struct Shadow {
  Word undefined = 0;  ///< A set bit is undefined.
  Origin origin;

  explicit operator bool() const { return undefined != 0; }
  /// Adds the bits of another. Of two origins a shuffle is kept, since it is reported in more
  /// places.
  void operator|=(const Shadow& other) {
    if (other && (undefined == 0 || (other.origin.is_shuffle() && !origin.is_shuffle()))) {
      origin = other.origin;
    }
    undefined |= other.undefined;
  }
  /// `count` bytes from byte `first`, moved to the low end.
  Shadow bytes(unsigned first, unsigned count) const {
    return {static_cast<Word>(undefined >> 8 * first & low_bits(8 * count)), origin};
  }
  /// Replaces `count` bytes from byte `first` with the low ones of `value`.
  void set_bytes(unsigned first, unsigned count, const Shadow& value) {
    undefined &= ~static_cast<Word>(low_bits(8 * count) << 8 * first);
    *this |= {value.bytes(0, count).undefined << 8 * first, value.origin};
  }
};

/// An access has up to four bytes and stays within a word. What lies past the end is defined.
class ShadowMemory {
 public:
  ShadowMemory() = default;
  ShadowMemory(size_t bytes, const Shadow& initial) : words_(ceil_div(bytes, 4), initial) {}

  Shadow read(Address address, unsigned bytes) const {
    return address / 4 < words_.size() ? words_[address / 4].bytes(address % 4, bytes) : Shadow{};
  }
  /// Whether the words that a longer range touches are all defined.
  bool is_defined(Address address, unsigned bytes) const {
    Word undefined = 0;
    const size_t end = std::min<size_t>(ceil_div(address + bytes, 4), words_.size());
    for (size_t word = address / 4; word < end; ++word) undefined |= words_[word].undefined;
    return undefined == 0;
  }
  /// `limit` is the size of the memory itself.
  void write(Address address, unsigned bytes, const Shadow& value, size_t limit);
  /// Everything from `address` on becomes defined.
  void truncate(Address address);

 private:
  std::vector<Shadow> words_;
};

/// Nearly every register is either wholly defined or not yet written, and a mask says which. Only
/// the rest have a Shadow.
class ShadowRegisters {
 public:
  /// All registers start unwritten.
  explicit ShadowRegisters(const Grid& grid);

  /// The lanes of a hardware warp in which the row has undefined bits.
  LaneMask undefined_lanes(unsigned warp, Row row) const {
    return row.is_scoreboarded() ? masks_[warp * rows_ + row.index()].undefined : LaneMask();
  }
  void define(unsigned warp, Row row, LaneMask lanes) {
    if (!row.is_scoreboarded()) return;
    Masks& masks = masks_[warp * rows_ + row.index()];
    masks.undefined -= lanes;
    masks.unwritten -= lanes;
  }
  void mark_unwritten(unsigned warp, Row row, LaneMask lanes);

  /// The origin of an unwritten register has no pc.
  Shadow read(unsigned thread, Row row) const;
  void write(unsigned thread, Row row, const Shadow& value);

 private:
  struct Masks {
    LaneMask undefined;
    LaneMask unwritten;
  };

  const unsigned rows_;
  const unsigned width_;
  std::vector<Masks> masks_;                  ///< By hardware warp, then by row.
  std::vector<std::vector<Shadow>> shadows_;  ///< Likewise, then by lane. Empty until needed.
};

}  // namespace heddle::sanitizer
