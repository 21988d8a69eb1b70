// Copies of reconvergence policies, on which the watchdog runs warps ahead.
#pragma once

#include <memory>

#include "arch/reconvergence/policy.hpp"

namespace heddle {

inline bool is_copyable(const Reconvergence& policy) {
  return dynamic_cast<const CopyablePolicy*>(&policy) != nullptr;
}

/// Nobody listens to the copy.
inline std::unique_ptr<Reconvergence> copy_of(const Reconvergence& policy) {
  std::unique_ptr<Reconvergence> copy = dynamic_cast<const CopyablePolicy&>(policy).copy();
  copy->listen(nullptr);
  return copy;
}

}  // namespace heddle
