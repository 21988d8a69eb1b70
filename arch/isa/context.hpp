// What a handler sees while it runs one operation for a warp.
#pragma once

#include <array>
#include <heddle/lane_mask.hpp>
#include <string>

#include "arch/program/operation.hpp"
#include "arch/state/fault.hpp"
#include "arch/state/footprint.hpp"

namespace heddle {

struct Warp;

/// A whole warp of NVIDIA's width, for which the commonest handlers have a shorter way.
inline constexpr unsigned kUsualWidth = 32;
inline constexpr LaneMask kUsualLanes = LaneMask::first(kUsualWidth);

/// An ordinary handler sees the hardware warp. A lockstep or collective one sees one logical warp,
/// with lanes numbered as the program numbers them; it may read only the lanes in `members` and
/// write only those in `lanes`, since the others may not exist.
struct Context {
  const Operation* operation = nullptr;
  LaneMask lanes;                ///< Active, with the guard true. Never empty.
  LaneMask members;              ///< The lanes that take part in a collective; it includes `lanes`.
  unsigned width = 0;            ///< Lanes in this view.
  unsigned stride = 0;           ///< Words from one row to the next.
  unsigned first_thread = 0;     ///< Lane 0's number within the block.
  std::array<Word*, 4> pools{};  ///< Row 0 of each Row::Kind.
  Warp* warp = nullptr;
  Footprint* footprint = nullptr;  ///< Arrives empty. Null when nobody will look at it.
  /// Set when an access is run again to take effect at L2: by lane, where its bytes lie.
  std::byte* const* places = nullptr;

  Word* row(Row r) const { return pools[static_cast<size_t>(r.kind())] + r.index() * stride; }
  void use_registers(Word* registers) { pools[0] = pools[1] = pools[2] = registers; }
  const Word* source(unsigned word) const { return row(operation->rows[word]); }
  Word* destination(unsigned word) const {
    return pools[0] + operation->rows[operation->source_count + word].index() * stride;
  }

  /// After the handler: fills the high words of 64-bit registers that receive a narrower result.
  void extend_results() const;

  /// Ends the launch. The message gains the file, line, kernel, block, thread and instruction.
  [[noreturn]] void fault(FaultKind kind, unsigned lane, const std::string& cause) const;
};

/// One of several warps of a block that stand at the same operation, in an untimed run.
struct GangMember {
  Word* registers;
  LaneMask lanes;  ///< Active, with the guard true. There may be none.
};

/// A Handler::for_gang for any operation that only computes rows from rows.
size_t one_by_one(Context& context, std::span<const GangMember> gang);

}  // namespace heddle
