// A set of a warp's lanes. Warp width is a run-time value of at most 64, so one word holds any.
#pragma once

#include <bit>
#include <cstdint>
#include <heddle/bits.hpp>
#include <string>

namespace heddle {

inline constexpr unsigned kMaxLanes = 64;

class LaneMask {
 public:
  constexpr LaneMask() = default;
  constexpr explicit LaneMask(uint64_t bits) : bits_(bits) {}

  static constexpr LaneMask first(unsigned count) { return LaneMask(low_bits(count)); }
  static constexpr LaneMask only(unsigned lane) { return LaneMask(uint64_t{1} << lane); }

  constexpr uint64_t bits() const { return bits_; }
  constexpr bool any() const { return bits_ != 0; }
  constexpr bool none() const { return bits_ == 0; }
  constexpr bool has(unsigned lane) const { return (bits_ >> lane & 1) != 0; }
  constexpr bool contains(LaneMask other) const { return (other.bits_ & ~bits_) == 0; }
  constexpr bool overlaps(LaneMask other) const { return (bits_ & other.bits_) != 0; }
  constexpr unsigned count() const { return std::popcount(bits_); }
  constexpr unsigned lowest() const { return std::countr_zero(bits_); }

  constexpr LaneMask operator&(LaneMask other) const { return LaneMask(bits_ & other.bits_); }
  constexpr LaneMask operator|(LaneMask other) const { return LaneMask(bits_ | other.bits_); }
  /// Set difference.
  constexpr LaneMask operator-(LaneMask other) const { return LaneMask(bits_ & ~other.bits_); }
  constexpr LaneMask operator<<(unsigned lanes) const { return LaneMask(bits_ << lanes); }
  constexpr LaneMask operator>>(unsigned lanes) const { return LaneMask(bits_ >> lanes); }
  constexpr void operator&=(LaneMask other) { bits_ &= other.bits_; }
  constexpr void operator|=(LaneMask other) { bits_ |= other.bits_; }
  constexpr void operator-=(LaneMask other) { bits_ &= ~other.bits_; }
  constexpr bool operator==(const LaneMask&) const = default;

  /// for (unsigned lane : mask), lowest first.
  constexpr SetBits begin() const { return SetBits(bits_); }
  static constexpr SetBits end() { return SetBits::end(); }

  /// `width` binary digits, the highest lane on the left.
  std::string to_binary(unsigned width) const;
  /// For messages: "0-3, 8".
  std::string to_ranges() const;

 private:
  uint64_t bits_ = 0;
};

}  // namespace heddle
