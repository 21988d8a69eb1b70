// Deals consecutive numbers out to buckets: lines to sets, chunks to slices, rows to banks.
//
// Each round gives every bucket one number, so a contiguous range fills the buckets evenly. With
// hashing, each round starts at a bucket of its own, which also spreads power-of-two strides.
#pragma once

#include <algorithm>
#include <cstdint>
#include <heddle/bits.hpp>

#include "support/divisor.hpp"

namespace heddle {

class Spread {
 public:
  struct Place {
    uint32_t bucket;
    uint64_t round;
  };

  explicit Spread(uint32_t buckets, bool is_hashed = true)
      : buckets_(buckets), rotations_(is_hashed ? buckets : 0) {}

  uint32_t buckets() const { return buckets_.value(); }

  Place operator()(uint64_t number) const {
    const auto [round, bucket] = buckets_.divide(number);
    return rotate(bucket, round);
  }

  uint64_t number_at(Place place) const {
    return place.round * buckets() +
           (place.bucket + buckets() - rotate(0, place.round).bucket) % buckets();
  }

  /// First shuffles the numbers among each `window` rounds, a power of two. A bucket still gets
  /// `window` of them, but at irregular intervals.
  Place scatter(uint64_t number, uint32_t window) const {
    const auto [round, bucket] = buckets_.divide(number);
    const uint64_t mask = window - 1;
    // One product alone would step evenly from each bucket to the next.
    const uint64_t mixed = fibonacci_hash((round | mask) * buckets() + bucket);
    return rotate(bucket, round ^ (fibonacci_hash(mixed ^ mixed >> 32) >> 32 & mask));
  }

 private:
  Place rotate(uint32_t bucket, uint64_t round) const {
    bucket += (fibonacci_hash(round) >> 32) * rotations_ >> 32;
    return {std::min(bucket, bucket - buckets()), round};  // Less buckets() if it wraps round.
  }

  Divisor buckets_;
  uint32_t rotations_;  ///< A round starts at one of so many first buckets.
};

}  // namespace heddle
