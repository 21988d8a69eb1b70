// Instruction fetch for one scheduler's warps, with their instruction buffers.
//
// It fetches one bundle a cycle, down the fall-through path, for streams whose buffer has room for
// one. A hit reaches decode in the next cycle, and holds fetch up until decode takes it. Requests
// are served in order while they are no more than a few cycles' work; beyond that, streams take
// turns. A miss parks the stream until the line is back, and the bundle is then fetched again.
#pragma once

#include "modules/base/call.hpp"
#include "modules/base/slot_set.hpp"
#include "modules/fetch/instruction_cache.hpp"
#include "modules/messages/code_line.hpp"
#include "modules/messages/front_end.hpp"
#include "support/arena.hpp"

namespace heddle {

class Fetch final : public Unit, public InstructionSupply {
 public:
  Fetch(const sc_core::sc_module_name& module_name, const Site& site);

  Supply start(StreamId stream, Pc pc, Cycle now) override;
  Supply flush(StreamId stream, Pc pc, Cycle now) override;
  Supply advance(StreamId stream, Pc pc, Cycle now) override;

  /// For the streams that could not be served when they asked.
  void tick(Cycle now) override;
  void load_code(Address base, Pc operations, unsigned streams) override;

  Call<Decoding> decode{"decode"};
  Output<Fetched> fetched{"fetched"};  ///< Connect it without latency.
  Output<CodeLine> misses{"misses"};
  Input<CodeLine> fills{"fills"};

 private:
  struct Bundle {
    Cycle buffered_at = 0;
    Pc end = 0;
  };

  /// Its buffer holds, or is about to hold, the instructions from `head` up to `tail`.
  struct Stream {
    Pc head = 0;
    Pc tail = 0;
    uint16_t oldest = 0;  ///< These count its bundles.
    uint16_t next = 0;
    bool is_parked = false;  ///< Its line is on the way.
    bool has_line = false;   ///< Its line has just come, and is its own even if evicted since.

    bool is_empty() const { return head == tail; }
  };

  /// These fetch no earlier than `from`.
  Supply restart(unsigned stream, Pc pc, Cycle from, Cycle now);
  Supply refill(unsigned stream, Cycle from, Cycle now);
  Supply supply_of(unsigned stream);
  void fill(Address line);
  void serve_waiting(Cycle now);
  /// These use the cache in `cycle`.
  void serve(unsigned stream, Cycle cycle, Cycle now);
  void park(Stream& stream, Cycle cycle, Cycle now);

  bool wants_bundle(const Stream& stream) const {
    return stream.tail - stream.head + bundle_size_ <= buffer_entries_ && stream.tail < code_end_ &&
           !stream.is_parked;
  }
  Bundle& bundle(unsigned stream, unsigned number) {
    return bundles_[stream * ring_size_ + (number & (ring_size_ - 1))];
  }
  Address line_of(Pc pc) const;

  const unsigned bundle_size_;
  const unsigned buffer_entries_;
  const unsigned ring_size_;
  const bool is_perfect_;
  unsigned turn_ = 0;
  Pc code_end_ = 0;
  Address code_base_ = 0;
  Cycle free_at_ = 0;
  ArenaVector<Stream> streams_;
  ArenaVector<Bundle> bundles_;  ///< A ring for each stream.
  SlotSet waiting_;
  InstructionCache cache_;
  ArenaVector<Address> lines_on_order_;

  Counter instructions_{counters(), "fetch.instructions", "instructions",
                        "Fetched, whether or not they then issued"};
  Counter hits_{counters(), "fetch.cache_hits", "bundles",
                "Bundles read from the instruction cache"};
  Counter missed_{counters(), "fetch.cache_misses", "lines",
                  "Lines that the instruction cache asked for"};
  Counter flushes_{counters(), "fetch.flushes", "flushes",
                   "Instruction buffers emptied by a taken branch or a change of path"};
};

}  // namespace heddle
