// The operands of a Control::barrier operation. Its sources are the barrier's number, the count of
// threads or 0 for the whole block, and for a reduction the predicate. A reduction has one
// destination.
#pragma once

#include <bit>
#include <cstdint>

#include "arch/program/operation.hpp"

namespace heddle::isa {

inline constexpr unsigned kBarriersPerBlock = 16;

struct alignas(uint32_t) BarrierMode {
  enum class Kind : uint8_t { sync, arrive, popc, all, any };

  Kind kind = Kind::sync;
  bool negated = false;  ///< The predicate is written !p.
  bool aligned = false;  ///< The program promises that a warp's lanes arrive together.
  uint8_t unused = 0;

  bool reduces() const { return kind >= Kind::popc; }
  static BarrierMode of(const Operation& op) { return std::bit_cast<BarrierMode>(op.mode); }
};

}  // namespace heddle::isa
