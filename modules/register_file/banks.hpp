// The read ports, or the write ports, of a register file's banks. Register r is in bank r mod the
// number of banks, and a port moves one 32-bit register of a whole warp in a cycle.
#pragma once

#include <cstdint>

#include "arch/program/operation.hpp"
#include "support/parameter.hpp"

namespace heddle {

extern const IntegerParameter kRegisterBanks;

class Banks {
 public:
  Banks(unsigned count, unsigned ports_per_bank) : count_(count), ports_(ports_per_bank) {
    if (8 % count != 0) return;
    for (unsigned byte = 0; byte < 8; byte += count) fold_ |= uint64_t{1} << 8 * byte;
    shift_ = 64 - 8 * count;
    bias_ = (0x7f - ports_per_bank) * kEachByte;
  }

  unsigned count() const { return count_; }
  unsigned ports() const { return ports_; }
  unsigned of(Row row) const { return row.index() % count_; }

  // A shortcut for 1, 2, 4 or 8 banks, which counts all their registers in the bytes of one word.
  // With any other number nothing fits, and the registers have to be counted one by one.
  uint64_t by_bank(uint64_t by_residue) const { return by_residue * fold_ >> shift_; }
  bool surely_fits(uint64_t by_bank) const { return ((by_bank + bias_) & 0x80 * kEachByte) == 0; }

 private:
  static constexpr uint64_t kEachByte = 0x0101'0101'0101'0101;

  uint64_t fold_ = 0;
  uint64_t bias_ = 0x80;  ///< Takes a count that exceeds the ports to the top bit of its byte.
  uint8_t shift_ = 0;
  uint8_t count_;
  uint8_t ports_;
};

}  // namespace heddle
