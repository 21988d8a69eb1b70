// The fast register file, which never ticks. When an operation issues it books its reads, its turn
// at the unit and its write port all at once, and answers with the cycle. So of two results that
// want one write port, the one that issued first has it. The arbitrated model is its oracle.
#include <algorithm>
#include <array>
#include <heddle/arena.hpp>

#include "modules/messages/machine.hpp"
#include "modules/register_file/booked/read_ports.hpp"
#include "modules/register_file/booked/write_ports.hpp"
#include "modules/register_file/register_file.hpp"

namespace heddle {
namespace {

/// Most runs have no cache, and should not pay for asking.
template <bool kHasCache>
class BookedFile final : public RegisterFile {
 public:
  BookedFile(const sc_core::sc_module_name& module_name, const Site& site)
      : RegisterFile(module_name, site),
        collectors_per_pipe_(config()[kCollectorsPerPipe]),
        collectors_(size_t{kPipeCount} * collectors_per_pipe_) {
    for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
      Collector* const ring = oldest_collector_[pipe] = &collectors_[pipe * collectors_per_pipe_];
      for (unsigned i = 0; i < collectors_per_pipe_; ++i)
        ring[i].next = &ring[(i + 1) % collectors_per_pipe_];
    }
  }

  void tick(Cycle /*now*/) override {}

  [[gnu::flatten]] Cycle run(const Operation& issued, WarpPath issuer, Cycle now) override {
    const Operation& operation = kHasCache ? cache_.pass(issued, issuer) : issued;
    const ReadPorts::Reads reads = read(operation, now);
    const Arithmetic::Turn turn = units->accept(operation, reads.done);
    const Cycle due = turn.start + result_delay(reads.head_start, turn.latency);
    const Cycle wait = write(operation, due, now);
    if (wait != 0) units->hold(operation.pipe, wait);
    take_collector(operation.pipe, turn.start + wait + 1);
    return banks_.usable_at(operation, due + wait);
  }

  /// The slots of a link to a shared unit stand for the pipe's collectors.
  LinkTiming output_timing() const override { return {0, collectors_per_pipe_}; }

  [[gnu::flatten]] void send(const InFlight& message, Cycle now) override {
    const Pipe pipe = message.operation->pipe;
    Link<InFlight>& link = link_of(pipe);
    const ReadPorts::Reads reads =
        read(kHasCache ? cache_.begin(message) : *message.operation, now);
    link.push(now, message, reads.done - now).head_start = reads.head_start;
    room_at_[index(pipe)] = link.room_at();
  }

  Cycle write_back(const InFlight& message, Cycle now) override {
    const Operation& operation = kHasCache ? cache_.end(message) : *message.operation;
    return banks_.usable_at(operation, now - 1 + write(operation, now - 1, now));
  }

 private:
  struct Collector {
    Cycle free_at = 0;
    Collector* next = nullptr;  ///< In its pipe's ring.
  };

  ReadPorts::Reads read(const Operation& operation, Cycle now) {
    banks_.reads += operation.summary.general_reads;
    const ReadPorts::Reads reads = read_ports_.read(operation, now);
    if (reads.waited_for_others(now)) backlog_until_ = std::max(backlog_until_, reads.done + 1);
    return reads;
  }

  /// Returns the wait for a port.
  Cycle write(const Operation& operation, Cycle due, Cycle now) {
    banks_.writes += operation.summary.general_writes;
    return write_ports_.book(operation, due, now);
  }

  /// Keeps the pipe's oldest collector until `cycle`.
  void take_collector(Pipe pipe, Cycle cycle) {
    Collector*& oldest = oldest_collector_[index(pipe)];
    oldest->free_at = cycle;
    oldest = oldest->next;
    room_at_[index(pipe)] = oldest->free_at;
  }

  const unsigned collectors_per_pipe_;
  ArenaVector<Collector> collectors_;
  std::array<Collector*, kPipeCount> oldest_collector_{};
  Banks banks_{config(), counters()};
  ReadPorts read_ports_{banks_, static_cast<unsigned>(config()[kIssueWidth])};
  WritePorts write_ports_{banks_};
};

struct BookedModel final : RegisterFileModel {
  std::unique_ptr<RegisterFile> build(const char* module_name, const Site& site) const override {
    if (site.config[kRegisterCacheEntries] == 0)
      return std::make_unique<BookedFile<false>>(module_name, site);
    return std::make_unique<BookedFile<true>>(module_name, site);
  }
};

const Registry<RegisterFileModel>::Add<BookedModel> kBooked{
    "booked", "Fast: an operation books its reads, its unit and its write port when it issues"};

}  // namespace
}  // namespace heddle
