// Where a kernel's .shared variables lie. It pays only for those that it can reach.
#pragma once

#include <map>
#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// The least alignment of dynamic shared memory.
inline constexpr unsigned kDynamicSharedAlignment = 16;

struct SharedLayout {
  /// Each routine's new variables follow those of the routines before it, in the order declared, so
  /// the places of a kernel's own are known before it is linked. Arrays without a size all start at
  /// the end. Throws an InputError if the variables take more than 1 GiB.
  explicit SharedLayout(const std::vector<const Routine*>& routines);

  std::map<const ptx::Variable*, Word> addresses;
  unsigned bytes = 0;
};

}  // namespace heddle::lowering
