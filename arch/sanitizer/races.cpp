#include "arch/sanitizer/races.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arch/isa/memory/async_copy.hpp"
#include "arch/isa/memory/operands.hpp"
#include "arch/sanitizer/access_history.hpp"
#include "arch/sanitizer/errand_lanes.hpp"
#include "arch/sanitizer/report.hpp"

namespace heddle::sanitizer {
namespace {

using Access = AccessHistory::Access;

class Races final : public Observer {
 public:
  Races(const Block& block, const ProgramFacts& facts, Synchronisation& synchronisation)
      : block_(block),
        facts_(facts),
        synchronisation_(synchronisation),
        history_(block.shared.size(), facts, synchronisation.order()) {}

  void executed(const Context& context) override {
    if (context.operation->access == AccessKind::none) return;
    const Operation& op = facts_.original(*context.operation);
    const OperationFacts& facts = facts_.of(op);
    const Footprint& footprint = *context.footprint;
    if (facts.flow == Flow::hint) return;
    if (facts.flow == Flow::errand) return follow_errand(context, op);
    if (facts.flow == Flow::async_copy) {
      for (const unsigned lane : context.lanes) {
        access(context, op, lane, isa::async_copy_target(context, lane));
      }
      return;
    }
    const bool is_strong = facts.strength == Strength::strong;
    for (const unsigned lane : is_strong ? footprint.shared | footprint.global : footprint.shared) {
      if (is_strong) synchronisation_.acquire(context, op, lane);
      if (footprint.shared.has(lane)) {
        access(context, op, lane, {footprint.addresses[lane], footprint.bytes});
      }
      if (is_strong) synchronisation_.release(context, op, lane);
    }
    // A matrix is the whole warp's access, whichever lane the footprint gives each piece to.
    if (op.control == Control::collective)
      synchronisation_.meet(context.first_thread, context.members);
  }

 private:
  /// Finds the earlier accesses that race with a bulk copy or a wgmma. Of later ones, EarlyReads
  /// has those that meet a copy's target.
  void follow_errand(const Context& context, const Operation& op) {
    if (!context.footprint->errand) return;
    const Errand& errand = *context.footprint->errand;
    // The end of any other read is known through a whole warpgroup, or through another block.
    const bool is_remembered = op.grouping == Grouping::bulk_copies;
    for_each_with_thread(context, errand.shared_reads, [&](ByteRange range, unsigned thread) {
      for_each_word(range, [&](Address address, uint8_t bytes) {
        const Access read{thread, &op, bytes, false};
        const size_t word = address / sizeof(Word);
        report_race(address, is_remembered ? history_.add(word, read) : history_.probe(word, read),
                    read);
      });
    });
    for_each_with_thread(
        context, errand.landings, [&](const Errand::Landing& landing, unsigned thread) {
          synchronisation_.send(thread, landing.barrier);
          // After a wgmma, one thread may free a buffer for its whole warpgroup.
          if (facts_.has_products()) return;
          for_each_word(landing.target, [&](Address address, uint8_t bytes) {
            const Access write{thread, &op, bytes, true};
            report_race(address, history_.probe(address / sizeof(Word), write), write);
          });
        });
  }

  /// Visits the part of an access that lies in each word, with the address of its first byte
  /// and a bit for each of the word's bytes.
  template <class Visit>
  void for_each_word(ByteRange range, const Visit& visit) const {
    const Address end = range.address + range.bytes;
    if (end > block_.shared.size()) return;  // Another block's, or a forgiven near miss.
    for (Address address = range.address; address < end;) {
      const unsigned first = address % sizeof(Word);
      const unsigned count = std::min<Address>(sizeof(Word) - first, end - address);
      visit(address, static_cast<uint8_t>(low_bits(count) << first));
      address += count;
    }
  }

  /// Byte `offset` of what a lane has just written at `address`. Memory has only the last lane's.
  Word written(const Context& context, const OperationFacts& facts, unsigned lane, Address address,
               unsigned offset) const {
    if (facts.flow == Flow::async_copy) {
      return static_cast<Word>(isa::async_copy_byte(context, lane, address + offset));
    }
    if (facts.flow != Flow::store) return static_cast<Word>(block_.shared[address + offset]);
    const Word row = context.source(isa::kFirstValueRow + offset / facts.bytes_per_row)[lane];
    return row >> 8 * (offset % facts.bytes_per_row) & 0xff;
  }

  void access(const Context& context, const Operation& op, unsigned lane, isa::SharedRange range) {
    const OperationFacts& facts = facts_.of(op);
    for_each_word({range.address, range.bytes}, [&](Address address, uint8_t bytes) {
      Access part{context.first_thread + lane, &op, bytes, facts.writes};
      const size_t word = address / sizeof(Word);
      for (const unsigned byte : SetBits(part.writes ? part.bytes : 0U)) {
        const unsigned offset = word * sizeof(Word) + byte - range.address;
        part.value |= written(context, facts, lane, range.address, offset) << 8 * byte;
      }
      report_race(address, history_.add(word, part), part);
    });
  }

  void report_race(Address address, const std::optional<Access>& rival, const Access& later) const {
    constexpr const char* kKind = "shared_memory_race";
    const Grid& grid = block_.grid;
    if (!rival || !is_new(grid, kKind, *later.operation)) return;
    const Access& earlier = *rival;
    const auto who = [&](const Access& a) {
      return name_threads(grid, a.thread, LaneMask::only(0));
    };
    const bool in_one_warp =
        earlier.thread / grid.logical_width == later.thread / grid.logical_width;
    report(
        block_, kKind, *later.operation,
        fmt::format("race on shared address {:#x}: {} {} what {} {}", address, who(later),
                    later.writes ? "overwrites" : "reads", who(earlier),
                    earlier.writes ? "wrote" : "read"),
        fmt::format("the earlier access is at {}\n  {}", cite(grid.program, *earlier.operation),
                    in_one_warp ? "only lockstep could order the two, and nothing promises it; "
                                  "put __syncwarp() between them"
                                : "no barrier orders the two; put __syncthreads() between them"));
  }

  const Block& block_;
  const ProgramFacts& facts_;
  Synchronisation& synchronisation_;
  AccessHistory history_;
};

}  // namespace

std::unique_ptr<Observer> make_race_check(const Block& block, const ProgramFacts& facts,
                                          Synchronisation& synchronisation) {
  return std::make_unique<Races>(block, facts, synchronisation);
}

}  // namespace heddle::sanitizer
