#include "modules/register_file/write_back.hpp"

#include <algorithm>

namespace heddle {
namespace {

const IntegerParameter kWritePorts{"register_file.write_ports",
                                   2,
                                   {1, 16},
                                   "registers",
                                   "32-bit registers that a bank writes in a cycle"};

}  // namespace

WriteBack::WriteBack(const sc_core::sc_module_name& module_name, const Site& site)
    : Unit(module_name, site, Stage::write_back),
      banks_(config()[kRegisterBanks], config()[kWritePorts]) {}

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
    if (!try_write(*link.front().operation, now)) return false;
    completed->push(now, link.pop(now));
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
