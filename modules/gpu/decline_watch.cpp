#include "modules/gpu/decline_watch.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace heddle {
namespace {

const IntegerParameter kLimit{"gpu.decline_limit",
                              100'000,
                              {1, uint64_t{1} << 40},
                              "cycles",
                              "A scheduling or dispatch policy that declines for so long, while no "
                              "warp issues or sleeps, has hung. Keep it above the longest latency"};

}  // namespace

DeclineWatch::DeclineWatch(const Config& config) : config_(config), limit_(config[kLimit]) {}

std::string DeclineWatch::check(const BlockDispatcher& dispatcher,
                                std::span<const std::unique_ptr<Sm>> sms, Cycle now) {
  const ChoiceParameter* culprit = dispatcher.declining_policy();
  uint64_t issued = 0;
  bool sleeps = false;
  for (const auto& sm : sms) {
    if (!sm->blocks.was_used()) continue;
    for (const SubCore& core : sm->sub_cores()) {
      issued += core.scheduler.issued();
      sleeps |= core.scheduler.has_sleeper();
      if (core.scheduler.is_declining(now)) culprit = &kSchedulerPolicy;
    }
  }
  const bool is_stuck = std::exchange(issued_, issued) == issued && !sleeps && culprit != nullptr;
  stuck_since_ = is_stuck ? std::min(stuck_since_, now) : kNever;
  if (!is_stuck || now - stuck_since_ < limit_) return "";
  return fmt::format("hang: {}={} has declined for {} while no warp issued (see {})",
                     culprit->key(), config_[*culprit], format_count(limit_, "cycle"),
                     kLimit.key());
}

}  // namespace heddle
