// What a compiler can tell the hardware with a bit on each operand: that the thread will not read
// this register's value again.
#pragma once

#include <span>
#include <vector>

#include "arch/program/program.hpp"

namespace heddle {

class LastUses {
 public:
  explicit LastUses(const Program& program);

  /// Of the general registers that the operation reads or writes, those that no way on through its
  /// function reads before they are written. A guarded write does not count.
  std::span<const Row> at(Pc pc) const { return dead_after_[pc]; }

 private:
  std::vector<std::vector<Row>> dead_after_;
};

}  // namespace heddle
