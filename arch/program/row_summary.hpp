// What the timed units ask about an operation's registers on every issue, in a form that takes them
// no loop: the host could not predict its length.
#pragma once

#include <array>
#include <cstdint>

namespace heddle {

struct RowSummary {
  /// Stands for a register that is never written, and for one that is never read.
  static constexpr int32_t kNoHazard = -1;
  static constexpr int32_t kNoWrite = -2;
  /// More than any bank has ports. No count of registers below exceeds it, so sums fit a byte.
  static constexpr unsigned kManyRegisters = 32;
  static constexpr unsigned kTouchedBytes = 8;

  /// The distinct scoreboarded rows that it reads or writes, and those that it writes, as far
  /// as there is room.
  std::array<int32_t, 4> hazards{kNoHazard, kNoHazard, kNoHazard, kNoHazard};
  std::array<int32_t, 2> writes{kNoWrite, kNoWrite};
  /// Byte k counts the general registers whose number is k modulo 8. Too many are all in byte 0.
  uint64_t reads_by_residue = 0;
  uint64_t writes_by_residue = 0;
  uint8_t general_reads = 0;
  uint8_t general_writes = 0;
  bool hazards_overflow = false;
  bool writes_overflow = false;
  /// For prefetching: where the first few rows that it uses lie in the warp's registers, in units
  /// of kTouchedBytes, padded with repeats.
  std::array<uint16_t, 3> touched{};
};

}  // namespace heddle
