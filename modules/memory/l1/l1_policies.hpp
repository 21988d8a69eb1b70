// The policies of one L1, as the config names them.
#pragma once

#include <heddle/cache.hpp>
#include <memory>

#include "support/policy_host.hpp"

namespace heddle {

extern const IntegerParameter kL1Ways;

struct L1Policies {
  explicit L1Policies(PolicyHost& sm);

  std::unique_ptr<ReplacementPolicy> replacement;
  std::unique_ptr<BypassPolicy> bypass;  ///< These two are null for `none`.
  std::unique_ptr<Prefetcher> prefetcher;
};

}  // namespace heddle
