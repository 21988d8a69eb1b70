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

void OperandCollectors::list_state(WorkingSet& set) const {
  list_members(*this, set);
  banks_.list_state(set);
}

void OperandCollectors::tick(Cycle now) {
  if (!issued->ready(now)) return;
  const Operation& operation = *issued->front().operation;
  reads_ += operation.banked_reads;
  // One operation comes in a cycle, so with idle banks its reads can meet only one another.
  if (last_read_ < now &&
      (operation.banked_reads <= banks_.ports() || wait_when_alone(operation) == 0)) {
    collected[static_cast<size_t>(operation.pipe)].push(now, issued->pop(now));
  } else {
    collect_slowly(issued->pop(now), now);
  }
}

[[gnu::noinline]] void OperandCollectors::collect_slowly(InFlight message, Cycle now) {
  const Operation& operation = *message.operation;
  const Cycle done = queue_reads(operation, now);
  if (done > now) {
    message.head_start = wait_when_alone(operation);
    if (done > now + message.head_start) backlog->push(now, {done});
  }
  collected[static_cast<size_t>(operation.pipe)].push(now, message, done - now);
}

Cycle OperandCollectors::queue_reads(const Operation& operation, Cycle now) {
  Cycle done = now;
  for (const Row row : operation.reads()) {
    if (row.kind() != Row::Kind::general) continue;
    const Cycle cycle = banks_.reserve(row, now);
    done = std::max(done, cycle);
    conflicts_ += cycle > now ? 1 : 0;
  }
  last_read_ = std::max(last_read_, done);
  return done;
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
