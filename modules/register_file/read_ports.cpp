#include "modules/register_file/read_ports.hpp"

#include <algorithm>
#include <array>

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

ReadPorts::ReadPorts(const Config& config, CounterSet& counters)
    : banks_(config[kRegisterBanks], config[kReadPorts]),
      reads_(counters, "register_file.reads", "registers",
             "32-bit registers read, each for a whole warp"),
      conflicts_(counters, "register_file.bank_conflicts", "registers",
                 "Reads that had to wait for their bank"),
      queues_(banks_.count()) {}

ReadPorts::Reads ReadPorts::queue(const Operation& operation, Cycle now) {
  Cycle done = now;
  for (const Row row : operation.reads()) {
    if (row.kind() != Row::Kind::general) continue;
    const Cycle cycle = take_port(row, now);
    done = std::max(done, cycle);
    conflicts_ += cycle > now ? 1 : 0;
  }
  last_read_ = std::max(last_read_, done);
  return {done, done > now ? wait_when_alone(operation) : 0};
}

Cycle ReadPorts::take_port(Row row, Cycle now) {
  Queue& queue = queues_[banks_.of(row)];
  const Cycle cycle = std::max(queue.cycle, now);
  const unsigned taken = (queue.cycle == cycle ? queue.taken : 0) + 1;
  queue = taken == banks_.ports() ? Queue{cycle + 1, 0} : Queue{cycle, taken};
  return cycle;
}

Cycle ReadPorts::wait_when_alone(const Operation& operation) const {
  std::array<uint8_t, kMaxBanks> reads{};
  uint8_t most = 0;
  for (const Row row : operation.reads()) {
    if (row.kind() == Row::Kind::general) most = std::max(most, ++reads[banks_.of(row)]);
  }
  return most <= banks_.ports() ? 0 : (most - 1U) / banks_.ports();
}

}  // namespace heddle
