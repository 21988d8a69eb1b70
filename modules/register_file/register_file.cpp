#include "modules/register_file/register_file.hpp"

#include <algorithm>

#include "modules/messages/machine.hpp"

namespace heddle {

RegisterFile::RegisterFile(const sc_core::sc_module_name& module_name, const Site& site)
    : CalledUnit(module_name, site, Stage::operands),
      collectors_per_pipe_(config()[kCollectorsPerPipe]),
      collector_free_at_(size_t{kArithmeticPipes} * collectors_per_pipe_),
      read_ports_(config(), counters()),
      write_ports_(config(), counters()) {}

void RegisterFile::serve(const Unit& scheduler) {
  size_t next = 0;
  for (size_t pipe = 0; pipe < index(Pipe::control); ++pipe) {
    if (has_own_unit(static_cast<Pipe>(pipe))) continue;
    links_[pipe] = &collected[next++];
    links_[pipe]->delegate_waiting(scheduler.alarm(), room_at_[pipe]);
  }
}

[[gnu::flatten]] Cycle RegisterFile::run(const Operation& operation, Cycle now) {
  const ReadPorts::Reads reads = read(operation, now);
  const Arithmetic::Turn turn = units->accept(operation, reads.done);
  const Cycle due = turn.start + result_delay(reads.head_start, turn.latency);
  const WritePorts::Booking booking = write_ports_.book(operation, due, now);
  if (booking.wait != 0) units->hold(operation.pipe, booking.wait);
  take_collector(operation.pipe, turn.start + booking.wait + 1);
  return booking.usable_at;
}

[[gnu::flatten]] void RegisterFile::send(const InFlight& message, Cycle now) {
  const size_t pipe = index(message.operation->pipe);
  Link<InFlight>& link = *links_[pipe];
  const ReadPorts::Reads reads = read(*message.operation, now);
  InFlight sent = message;
  sent.head_start = reads.head_start;
  link.push(now, sent, reads.done - now);
  room_at_[pipe] = link.room_at();
}

Cycle RegisterFile::write_back(const Operation& operation, Cycle now) {
  return write_ports_.book(operation, now - 1, now).usable_at;
}

inline ReadPorts::Reads RegisterFile::read(const Operation& operation, Cycle now) {
  const ReadPorts::Reads reads = read_ports_.read(operation, now);
  if (reads.waited_for_others(now)) backlog_until_ = std::max(backlog_until_, reads.done + 1);
  return reads;
}

inline void RegisterFile::take_collector(Pipe pipe, Cycle cycle) {
  Cycle* const ring = &collector_free_at_[index(pipe) * collectors_per_pipe_];
  const unsigned oldest = oldest_collector_[index(pipe)];
  ring[oldest] = cycle;
  // Without a branch, which the host would mispredict at every turn of the ring.
  const unsigned next = (oldest + 1) * (oldest + 1 != collectors_per_pipe_);
  oldest_collector_[index(pipe)] = next;
  room_at_[index(pipe)] = ring[next];
}

}  // namespace heddle
