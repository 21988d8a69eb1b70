#include "modules/register_file/operand_collectors.hpp"

#include <algorithm>
#include <array>

#include "modules/messages/machine.hpp"

namespace heddle {
namespace {

constexpr unsigned kMaxBanks = 64;

const IntegerParameter kReadPorts{"register_file.read_ports",
                                  2,
                                  {1, 16},
                                  "registers",
                                  "32-bit registers that a bank reads in a cycle"};

}  // namespace

const IntegerParameter kRegisterBanks{
    "register_file.banks", 2, {1, kMaxBanks}, "banks", "Banks of each scheduler's register file"};

OperandCollectors::OperandCollectors(const sc_core::sc_module_name& module_name, const Site& site)
    : Unit(module_name, site, Stage::operands),
      banks_(config()[kRegisterBanks], config()[kReadPorts]) {}

LinkTiming OperandCollectors::output_timing() const {
  return {0, static_cast<uint32_t>(config()[kCollectorsPerPipe])};
}

void OperandCollectors::tick(Cycle now) {
  issued.for_each_ready(now, [&](unsigned pipe, Link<InFlight>& link) {
    if (collected[pipe].can_push(now)) collect(link.pop(now), collected[pipe], now);
  });
}

void OperandCollectors::collect(InFlight message, Link<InFlight>& unit, Cycle now) {
  Cycle done = now;
  for (const Row row : message.operation->reads()) {
    if (row.kind() != Row::Kind::general) continue;
    const Cycle cycle = banks_.reserve(row, now);
    done = std::max(done, cycle);
    ++reads_;
    conflicts_ += cycle > now ? 1 : 0;
  }
  if (done > now) {
    message.head_start = wait_when_alone(*message.operation);
    if (done > now + message.head_start) backlog->push(now, {done});
  }
  unit.push(now, message, done - now);
}

Cycle OperandCollectors::wait_when_alone(const Operation& operation) const {
  std::array<uint8_t, kMaxBanks> reads{};
  uint8_t most = 0;
  for (const Row row : operation.reads()) {
    if (row.kind() == Row::Kind::general) most = std::max(most, ++reads[banks_.bank_of(row)]);
  }
  return most <= banks_.ports() ? 0 : (most - 1U) / banks_.ports();
}

}  // namespace heddle
