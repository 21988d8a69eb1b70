// Tells when a policy has hung the GPU by declining. The machine is then not idle, and no program
// is at fault, so neither of the other detectors would notice.
#pragma once

#include <memory>
#include <span>

#include "modules/dispatch/block_dispatcher.hpp"
#include "modules/gpu/sm.hpp"

namespace heddle {

class DeclineWatch {
 public:
  explicit DeclineWatch(const Config& config);

  /// Between ticks, now and then. Returns what hangs, or "". Nothing does until a policy has
  /// declined, while no warp of the GPU issued or slept, at every call for gpu.decline_limit
  /// cycles.
  std::string check(const BlockDispatcher& dispatcher, std::span<const std::unique_ptr<Sm>> sms,
                    Cycle now);

 private:
  const Config& config_;
  const Cycle limit_;
  uint64_t issued_ = 0;
  Cycle stuck_since_ = kNever;
};

}  // namespace heddle
