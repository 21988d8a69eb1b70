#include "modules/register_file/write_back.hpp"

#include <algorithm>
#include <utility>

namespace heddle {
namespace {

const IntegerParameter kWritePorts{"register_file.write_ports",
                                   2,
                                   {1, 16},
                                   "registers",
                                   "32-bit registers that a bank writes in a cycle"};
const IntegerParameter kGuardLatency{
    "latency.guard",
    0,
    {0, 1 << 20},
    "cycles",
    "Added to an operation whose predicate guards others, since guards are read before operands"};

}  // namespace

WriteBack::WriteBack(const sc_core::sc_module_name& module_name, const Site& site)
    : Unit(module_name, site, Stage::write_back),
      banks_(config()[kRegisterBanks], config()[kWritePorts]) {}

LinkTiming WriteBack::guard_timing() const { return {1 + config()[kGuardLatency]}; }

void WriteBack::list_state(WorkingSet& set) const {
  list_members(*this, set);
  banks_.list_state(set);
}

[[gnu::flatten]] void WriteBack::tick(Cycle now) {
  if (!losers_.empty()) retry_losers(now);
  results.for_each_ready(now, [&](unsigned /*index*/, Link<InFlight>& link) {
    if (!drain(link, now)) note_loser(link);
  });
  if (losers_.empty()) return;
  conflicts_ += losers_.size();
  wake_after(now);
}

[[gnu::noinline]] void WriteBack::retry_losers(Cycle now) {
  std::erase_if(losers_, [&](Link<InFlight>* link) { return drain(*link, now); });
}

[[gnu::noinline]] void WriteBack::note_loser(Link<InFlight>& link) {
  if (std::ranges::find(losers_, &link) == losers_.end()) losers_.push_back(&link);
}

inline bool WriteBack::drain(Link<InFlight>& link, Cycle now) {
  do {
    const Operation& operation = *link.front().operation;
    if (!try_write(operation, now)) return false;
    writes_ += operation.banked_writes;
    (operation.sets_guard ? guards : completed)->push(now, link.pop(now));
  } while (link.ready(now));
  return true;
}

inline bool WriteBack::try_write(const Operation& operation, Cycle now) {
  if (operation.banked_writes == 0) return true;
  if (now < idle_from_ || operation.banked_writes > banks_.ports()) return contend(operation, now);
  unbooked_ = &operation;
  idle_from_ = now + 1;
  return true;
}

[[gnu::noinline]] bool WriteBack::contend(const Operation& operation, Cycle now) {
  const Operation* first = std::exchange(unbooked_, nullptr);
  if (first != nullptr && now < idle_from_) book(*first, now);
  for (const Row row : operation.destinations()) {
    if (row.kind() == Row::Kind::general && !banks_.has_port(row, now)) return false;
  }
  book(operation, now);
  return true;
}

inline void WriteBack::book(const Operation& operation, Cycle now) {
  for (const Row row : operation.destinations()) {
    if (row.kind() == Row::Kind::general)
      idle_from_ = std::max(idle_from_, banks_.reserve(row, now) + 1);
  }
}

}  // namespace heddle
