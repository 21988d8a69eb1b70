// Deals consecutive numbers out to buckets: lines to sets, chunks to slices, rows to banks.
//
// Each round gives every bucket one number, so a contiguous range fills the buckets evenly. With
// hashing, each round starts at a bucket of its own, which also spreads power-of-two strides.
#pragma once

#include <cstdint>

namespace heddle {

/// The high bits are the well-mixed ones.
constexpr uint64_t fibonacci_hash(uint64_t value) { return value * 0x9E3779B97F4A7C15; }

struct Spread {
  struct Place {
    uint32_t bucket;
    uint64_t round;
  };

  uint32_t buckets = 1;
  bool hashed = true;

  Place operator()(uint64_t number) const {
    const uint64_t round = number / buckets;
    uint32_t bucket = number % buckets;
    if (hashed) bucket += (fibonacci_hash(round) >> 32) * buckets >> 32;
    return {bucket < buckets ? bucket : bucket - buckets, round};
  }
};

}  // namespace heddle
