// Seeded random numbers that are the same on every platform, as the standard distributions are not.
#pragma once

#include <cstdint>

namespace heddle {

/// SplitMix64 (Steele, Lea and Flood, OOPSLA 2014).
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  /// From 0 to `max`, both included.
  uint64_t up_to(uint64_t max) {
    return static_cast<uint64_t>(next() * (static_cast<unsigned __int128>(max) + 1) >> 64);
  }

  /// From 0 up to, but not including, 1.
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  uint64_t state_;
};

}  // namespace heddle
