// Which values are sure to be the same in all lanes of a warp: constants, the special registers
// that describe a block, and registers whose only writer computes them from such values.
#pragma once

#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

class Uniformity {
 public:
  explicit Uniformity(const Routine& routine);

  bool holds(const Value& value) const;

 private:
  std::vector<bool> is_uniform_;  ///< By register.
};

}  // namespace heddle::lowering
