// Instruction fetch for one scheduler's warps.
//
// Each cycle it serves one stream, round robin among those whose buffer has room for a bundle, and
// always down the fall-through path. A hit reaches decode in the next cycle. A miss parks the
// stream until the line is back, and the bundle is then fetched again. A restart takes effect in
// the cycle that it arrives.
#pragma once

#include <vector>

#include "modules/base/port.hpp"
#include "modules/base/slot_set.hpp"
#include "modules/fetch/instruction_cache.hpp"
#include "modules/messages/code_line.hpp"
#include "modules/messages/front_end.hpp"

namespace heddle {

class Fetch final : public Unit {
 public:
  Fetch(const sc_core::sc_module_name& module_name, const Site& site);

  void tick(Cycle now) override;
  void begin_launch(const ActiveKernel& kernel, Cycle now) override;
  void list_state(WorkingSet& set) const override;
  /// Forgets every stream, and will fetch from `operations` operations that lie at `base`.
  void load_code(Address base, Pc operations);

  Inputs<FetchRequest> requests{"requests"};
  Output<Bundle> bundles{"bundles"};
  Output<CodeLine> misses{"misses"};
  Input<CodeLine> fills{"fills"};

 private:
  struct Stream {
    Pc next = kNoPc;
    uint16_t room = 0;
    Epoch epoch = 0;
    bool is_parked = false;  ///< Its line is on the way.
    bool has_line = false;   ///< Its line has just come, and is its own even if evicted since.
  };

  Address line_of(Pc pc) const;
  void accept(const FetchRequest& request);
  void fill(Address line);
  void update(unsigned stream);
  /// These return false if a link is full.
  bool park(Stream& stream, Address line, Cycle now);
  bool serve(unsigned stream, Cycle now);

  const unsigned bundle_size_;
  const unsigned buffer_entries_;
  const bool is_perfect_;
  unsigned turn_ = 0;
  Pc code_end_ = 0;
  Address code_base_ = 0;
  std::vector<Stream> streams_;
  SlotSet wanting_;
  InstructionCache cache_;
  std::vector<Address> lines_on_order_;

  Counter fetched_{counters(), "fetch.instructions", "instructions",
                   "Fetched, whether or not they then issued"};
  Counter hits_{counters(), "fetch.cache_hits", "bundles",
                "Bundles read from the instruction cache"};
  Counter missed_{counters(), "fetch.cache_misses", "lines",
                  "Lines that the instruction cache asked for"};
};

}  // namespace heddle
