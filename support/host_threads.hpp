// How many of the host's threads a run may use. No simulated result depends on it.
#pragma once

namespace heddle {

struct HostThreads {
  static constexpr unsigned kMost = 1024;

  unsigned count = 1;
  /// For tests: use them all, even beyond the cores and for work that is too small to pay.
  bool always_share_work = false;
};

/// The cores that this process may use, by its affinity and its control group's quota.
unsigned usable_cores();

}  // namespace heddle
