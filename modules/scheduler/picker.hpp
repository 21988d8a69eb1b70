// Asks a scheduler's policy which stream issues, and shows it the warp table.
#pragma once

#include <heddle/scheduler.hpp>
#include <memory>

#include "modules/scheduler/warp_table.hpp"
#include "support/blame.hpp"

namespace heddle {

extern const ChoiceParameter kSchedulerPolicy;

class Picker final : public ReadyWarps::Details {
 public:
  static constexpr StreamId kNone = SlotSet::kNone;

  Picker(const Site& site, const WarpTable& table);

  /// One of the `candidates`, which are not empty, or kNone if the policy declines.
  StreamId pick(const SlotSet& candidates, Cycle now) {
    const ReadyWarps ready(candidates, arrivals_, *this, now, elders_);
    const size_t index = blaming("the scheduler", [&] { return policy_->pick(ready); });
    return index != WarpScheduler::kDecline ? ready.slot(index) : kNone;
  }

  Requester who(unsigned slot) const override;
  NextOperation operation(unsigned slot) const override;

 private:
  const std::unique_ptr<WarpScheduler> policy_;
  const WarpTable& table_;
  const std::span<const uint64_t> arrivals_ = table_.seniority().arrivals();
  const uint64_t* const elders_ = table_.seniority().elders();
};

}  // namespace heddle
