// The finding for an operation that relies on an undefined value.
#pragma once

#include "arch/sanitizer/shadow.hpp"

namespace heddle {
struct Block;
}

namespace heddle::sanitizer {

enum class Use : uint8_t { store, branch, guard, address, atomic, member_mask, argument, operand };

class UndefinedUse {
 public:
  /// Lanes count from `first_thread`.
  UndefinedUse(const Block& block, const Operation& operation, unsigned first_thread, Use use)
      : block_(block), operation_(operation), first_thread_(first_thread), use_(use) {}

  /// The lane uses this value, which may be defined.
  void add(unsigned lane, const Shadow& value) {
    if (!value) return;
    lanes_ |= LaneMask::only(lane);
    value_ |= value;
  }

  void report() const {
    if (lanes_.any()) describe();
  }

 private:
  void describe() const;

  const Block& block_;
  const Operation& operation_;
  const unsigned first_thread_;
  const Use use_;
  LaneMask lanes_;
  Shadow value_;
};

}  // namespace heddle::sanitizer
