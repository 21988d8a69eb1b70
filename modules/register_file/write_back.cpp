#include "modules/register_file/write_back.hpp"

#include <algorithm>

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

[[gnu::flatten]] void WriteBack::tick(Cycle now) {
  if (!losers_.empty()) [[unlikely]] {
    std::erase_if(losers_, [&](Link<InFlight>* link) { return drain(*link, now); });
  }
  results.for_each_ready(now, [&](unsigned /*index*/, Link<InFlight>& link) {
    if (drain(link, now)) return;
    if (std::find(losers_.begin(), losers_.end(), &link) == losers_.end()) losers_.push_back(&link);
  });
  if (losers_.empty()) return;
  conflicts_ += losers_.size();
  wake_at(now + 1);
}

inline bool WriteBack::drain(Link<InFlight>& link, Cycle now) {
  do {
    const Operation& operation = *link.front().operation;
    if (!try_write(operation, now)) return false;
    (operation.sets_guard ? guards : completed)->push(now, link.pop(now));
  } while (link.ready(now));
  return true;
}

inline bool WriteBack::try_write(const Operation& operation, Cycle now) {
  for (const Row row : operation.destinations()) {
    if (row.kind() == Row::Kind::general && !banks_.has_port(row, now)) return false;
  }
  for (const Row row : operation.destinations()) {
    if (row.kind() != Row::Kind::general) continue;
    banks_.reserve(row, now);
    ++writes_;
  }
  return true;
}

}  // namespace heddle
