#include "modules/scheduler/stall_account.hpp"

#include <stdexcept>
#include <utility>

namespace heddle {
namespace {

CounterInfo counter_of(DataSource source) {
  switch (source) {
    case DataSource::shared:
      return {"memory_stalls.shared", "slots",
              "Of memory_dependency: the data came from shared memory"};
    case DataSource::constant:
      return {"memory_stalls.constant", "slots",
              "Of memory_dependency: the data came from the constant cache"};
    case DataSource::l1:
      return {"memory_stalls.l1", "slots", "Of memory_dependency: the data came from L1"};
    case DataSource::l2:
      return {"memory_stalls.l2", "slots", "Of memory_dependency: the data came from L2"};
    case DataSource::dram:
      return {"memory_stalls.dram", "slots",
              "Of memory_dependency: the data came from DRAM, or from flat memory"};
    case DataSource::cluster:
      return {"memory_stalls.cluster", "slots",
              "Of memory_dependency: the data came from another block's shared memory"};
    case DataSource::mbarrier:
      return {"memory_stalls.mbarrier", "slots",
              "Of memory_dependency: the warp was suspended in mbarrier.try_wait"};
  }
  throw std::logic_error("no such source of data");
}

const auto kNames = [] {
  std::array<const char*, kStallCount> names{};
  for (unsigned i = 0; i < kStallCount; ++i) names[i] = name(static_cast<Stall>(i)).data();
  return names;
}();

/// Apart from charge(), which mostly finds its entry and is then quick.
[[gnu::noinline]] void append(ArenaVector<StallCharge>& charges, const char* cause, Pc producer,
                              uint64_t slots) {
  charges.push_back({cause, producer, slots});
}

}  // namespace

StallAccount::StallAccount(CounterSet& counters)
    : counters_(counters),
      issued_(counters, "issue_slots.issued", "slots",
              "Slots in which a machine operation issued") {
  for (unsigned i = 0; i < kStallCount; ++i) {
    counters.attach(counter_of(static_cast<Stall>(i)), lost_[i]);
  }
  for (unsigned i = 0; i < kDataSourceCount; ++i) {
    counters.attach(counter_of(static_cast<DataSource>(i)), lost_to_source_[i]);
  }
}

void StallAccount::close_all() {
  counters_.bill_all([&] {
    for (unsigned i = 0; i < kStallCount; ++i) close(static_cast<Stall>(i));
  });
}

inline uint64_t StallAccount::close(Stall cause) {
  const uint64_t slots = std::exchange(open_[index(cause)], 0);
  lost_[index(cause)] += slots;
  if (cause == Stall::memory_dependency) lost_to_source_[static_cast<size_t>(source_)] += slots;
  return slots;
}

void StallAccount::charge(Stall cause, Profile& profile, Pc pc, Pc producer) {
  const StallCharge added{kNames[index(cause)], producer, close(cause)};
  for (StallCharge& known : profile.stalls[pc]) {
    if (known.cause != added.cause || known.producer != producer) continue;
    known.slots += added.slots;
    return;
  }
  append(profile.stalls[pc], added.cause, producer, added.slots);
}

}  // namespace heddle
