#include "modules/scheduler/picker.hpp"

#include <fmt/format.h>

#include "arch/execution/warp_stack.hpp"
#include "support/policy_host.hpp"
#include "support/text.hpp"

namespace heddle {

const ChoiceParameter kSchedulerPolicy{"scheduler.policy", "gto", Registry<WarpScheduler>::choices,
                                       "Which of the ready warps issues"};

unsigned ReadyWarps::find(size_t index) const {
  const unsigned found = slots_.at(index);
  if (found == SlotSet::kNone) {
    throw InputError(fmt::format(
        "the scheduler named warp {} among {}; pick() returns an index into them, not a slot",
        index, format_count(size(), "ready warp")));
  }
  last_index_ = index;
  return last_slot_ = found;
}

size_t ReadyWarps::refuse(unsigned slot) {
  throw InputError(
      fmt::format("the scheduler asked for the index of slot {}, which is not ready", slot));
}

Picker::Picker(const Site& site, const WarpTable& table)
    : policy_(
          site.policies.build<WarpScheduler>(site.config[kSchedulerPolicy], {.index = site.index})),
      table_(table) {}

Requester Picker::who(unsigned slot) const {
  const WarpTable::Stream& row = table_.stream(slot);
  const unsigned first_slot = table_.slot(row.owner.warp).block.first_slot;
  return requester_of(*row.warp, first_slot + row.warp->index, row.pc);
}

NextOperation Picker::operation(unsigned slot) const {
  const WarpTable::Stream& row = table_.stream(slot);
  const Operation& next = *row.operation;
  const bool loads = next.access == AccessKind::load || next.access == AccessKind::async_copy;
  return {next.pipe, next.access, loads && !next.stays_in_sm && !next.bypasses_l1(),
          table_.lanes(slot)};
}

}  // namespace heddle
