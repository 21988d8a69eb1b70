#include "modules/scheduler/stall_account.hpp"

#include <algorithm>
#include <utility>

namespace heddle {
namespace {

constexpr std::string_view kPrefix = "issue_slots.stalls.";

// In the order of Stall.
constexpr std::array<CounterInfo, kStallCount> kCauses = {{
    {"issue_slots.stalls.memory_busy", "slots", "Ready warps found the load/store unit busy"},
    {"issue_slots.stalls.shuffle_busy", "slots", "Ready warps found the shuffle unit busy"},
    {"issue_slots.stalls.execution_busy", "slots", "Ready warps found their arithmetic unit busy"},
    {"issue_slots.stalls.memory_dependency", "slots", "Warps waited for a load or an atomic"},
    {"issue_slots.stalls.shuffle_dependency", "slots", "Warps waited for a shuffle"},
    {"issue_slots.stalls.execution_dependency", "slots", "Warps waited for arithmetic"},
    {"issue_slots.stalls.fence", "slots",
     "Warps waited for their earlier accesses, at a fence or for asynchronous copies"},
    {"issue_slots.stalls.branch", "slots", "Warps waited for a branch or the SIMT stack"},
    {"issue_slots.stalls.instruction_fetch", "slots",
     "Instruction buffers were empty, after a flush or a cache miss"},
    {"issue_slots.stalls.sleep", "slots", "Warps were in nanosleep"},
    {"issue_slots.stalls.collective_wait", "slots",
     "Warps waited for the members of a collective, which were in other hardware warps or paths"},
    {"issue_slots.stalls.barrier", "slots", "Warps waited at a barrier"},
    {"issue_slots.stalls.drain", "slots", "Exited warps had operations in flight"},
    {"issue_slots.stalls.register_banks", "slots",
     "Operands were queueing for register banks, so ready warps found no free collector"},
    {"issue_slots.stalls.throttled", "slots", "scheduler.max_active_warps held back a warp"},
    {"issue_slots.stalls.no_warp", "slots", "The scheduler had no warp"},
}};

// In the order of DataSource.
constexpr std::array<CounterInfo, kDataSourceCount> kSources = {{
    {"memory_stalls.shared", "slots", "Of memory_dependency: the data came from shared memory"},
    {"memory_stalls.constant", "slots",
     "Of memory_dependency: the data came from the constant cache"},
    {"memory_stalls.l1", "slots", "Of memory_dependency: the data came from L1"},
    {"memory_stalls.l2", "slots", "Of memory_dependency: the data came from L2"},
    {"memory_stalls.dram", "slots",
     "Of memory_dependency: the data came from DRAM, or from flat memory"},
}};

}  // namespace

std::string_view name(Stall stall) {
  return kCauses.at(static_cast<size_t>(stall)).name.substr(kPrefix.size());
}

StallAccount::StallAccount(CounterSet& counters)
    : issued_(counters, "issue_slots.issued", "slots",
              "Slots in which a machine operation issued") {
  for (unsigned i = 0; i < kStallCount; ++i) counters.attach(kCauses[i], &lost_[i], 1);
  for (unsigned i = 0; i < kDataSourceCount; ++i)
    counters.attach(kSources[i], &lost_to_source_[i], 1);
}

void StallAccount::begin(Profile& profile) {
  profile_ = &profile;
  profile.stalls.resize(profile.operations.size());
}

void StallAccount::end() {
  for (unsigned i = 0; i < kStallCount; ++i) blame(static_cast<Stall>(i), kNoPc);
}

void StallAccount::charge(Stall cause, Pc pc, Pc producer) {
  const uint64_t slots = std::exchange(open_[index(cause)], 0);
  lost_[index(cause)] += slots;
  if (cause == Stall::memory_dependency) lost_to_source_[static_cast<size_t>(source_)] += slots;
  if (pc == kNoPc) return;

  const StallCharge added{kCauses[index(cause)].name.data() + kPrefix.size(), producer, slots};
  for (StallCharge& known : profile_->stalls[pc]) {
    if (known.cause != added.cause || known.producer != producer) continue;
    known.slots += slots;
    return;
  }
  profile_->stalls[pc].push_back(added);
}

}  // namespace heddle
