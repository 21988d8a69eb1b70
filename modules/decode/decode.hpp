// Instruction decode for one scheduler's warps, and the instruction buffers that it fills.
//
// It takes one bundle at a time from fetch and works through decode.width of its instructions a
// cycle. The bundle is in its stream's buffer decode.latency cycles after its last instructions
// were started. The scheduler issues from the heads of the buffers, and the entries that this frees
// go back to fetch as credits. A flush empties a buffer, but the work on its bundles is not undone.
#pragma once

#include <heddle/arena.hpp>

#include "modules/base/call.hpp"
#include "modules/messages/front_end.hpp"

namespace heddle {

class Decode final : public InstructionBuffers, public Decoding, public CalledUnit {
 public:
  Decode(const sc_core::sc_module_name& module_name, const Site& site);

  Cycle decode(StreamId stream, unsigned instructions, Cycle offered, Cycle now) override;

  Supply start(StreamId stream, const Code& code, Pc pc, Cycle now) override;
  Supply flush(StreamId stream, const Code& code, Pc pc, Cycle now) override;
  Supply advance(StreamId stream, Pc pc, Cycle now) override;

  Call<Fetching> fetch{"fetch"};
  Output<Decoded> decoded{"decoded"};  ///< Connect it without latency.

 private:
  struct Bundle {
    Cycle buffered_at = 0;
    Pc end = 0;
  };

  /// It holds, or is about to hold, the instructions from `head` up to `tail`.
  struct Buffer {
    Bundle* ring = nullptr;
    Pc code_size = 0;
    Pc head = 0;
    Pc tail = 0;
    unsigned oldest = 0;  ///< These count its bundles.
    unsigned next = 0;
    bool is_awaited = false;  ///< The scheduler has found it empty.
  };

  void announce(StreamId stream, Cycle now);
  Buffer& empty(StreamId stream, const Code& code, Pc pc);
  Supply supply_of(Buffer& buffer) const;

  const unsigned streams_;
  const unsigned width_;
  const BufferShape shape_;
  const unsigned ring_mask_;
  const Cycle latency_;
  Cycle free_at_ = 0;
  ArenaVector<Buffer> buffers_;  ///< By stream.
  ArenaVector<Bundle> bundles_;  ///< A ring for each buffer.

  Counter instructions_{counters(), "decode.instructions", "instructions",
                        "Decoded, whether or not they then issued"};
  Counter busy_{counters(), "decode.busy_cycles", "cycles", "Summed over all decoders"};
};

}  // namespace heddle
