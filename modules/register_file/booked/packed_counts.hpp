// A shortcut for 1, 2, 4 or 8 banks, which counts all their registers in the bytes of one word.
// With any other number nothing fits, and the registers have to be counted one by one.
#pragma once

#include <cstdint>

namespace heddle {

class PackedCounts {
 public:
  PackedCounts(unsigned banks, unsigned ports_per_bank) {
    if (8 % banks != 0) return;
    for (unsigned byte = 0; byte < 8; byte += banks) fold_ |= uint64_t{1} << 8 * byte;
    shift_ = 64 - 8 * banks;
    bias_ = (0x7f - ports_per_bank) * kEachByte;
  }

  /// From the counts of a RowSummary.
  uint64_t by_bank(uint64_t by_residue) const { return by_residue * fold_ >> shift_; }
  bool surely_fits(uint64_t by_bank) const { return ((by_bank + bias_) & 0x80 * kEachByte) == 0; }

 private:
  static constexpr uint64_t kEachByte = 0x0101'0101'0101'0101;

  uint64_t fold_ = 0;
  uint64_t bias_ = 0x80;  ///< Takes a count that exceeds the ports to the top bit of its byte.
  uint8_t shift_ = 0;
};

}  // namespace heddle
