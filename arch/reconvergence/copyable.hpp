// Lets the watchdog run a warp ahead on a copy of its policy. A policy joins in by also deriving
// from Copyable<itself>; under one that does not, endless loops go undiagnosed.
#pragma once

#include <memory>

#include "arch/reconvergence/policy.hpp"

namespace heddle {

class CopyablePolicy {
 public:
  virtual ~CopyablePolicy() = default;
  virtual std::unique_ptr<Reconvergence> copy() const = 0;
};

template <class Policy>
class Copyable : public CopyablePolicy {
 public:
  std::unique_ptr<Reconvergence> copy() const final {
    return std::make_unique<Policy>(static_cast<const Policy&>(*this));
  }

 private:
  friend Policy;
  Copyable() = default;
};

}  // namespace heddle
