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
  if (!issued->ready(now)) return;
  InFlight message = issued->pop(now);
  const Operation& operation = *message.operation;
  const unsigned reads = count_banked(operation.reads());
  reads_ += reads;

  // One operation comes in a cycle, so with idle banks a few reads can meet no others.
  const Cycle done =
      reads <= banks_.ports() && last_read_ < now ? now : queue_reads(operation, now);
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
