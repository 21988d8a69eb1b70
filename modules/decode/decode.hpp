// Instruction decode for one scheduler's warps.
//
// It takes one bundle at a time and works through decode.width of its instructions a cycle. The
// bundle is in its warp's buffer decode.latency cycles after its last instructions were started.
#pragma once

#include "modules/base/call.hpp"
#include "modules/messages/front_end.hpp"

namespace heddle {

class Decode final : public CalledUnit, public Decoding {
 public:
  Decode(const sc_core::sc_module_name& module_name, const Site& site);

  Turn decode(unsigned instructions, Cycle offered) override;

 private:
  const unsigned width_;
  const Cycle latency_;
  Cycle free_at_ = 0;

  Counter instructions_{counters(), "decode.instructions", "instructions",
                        "Decoded, whether or not they then issued"};
  Counter busy_{counters(), "decode.busy_cycles", "cycles", "Summed over all decoders"};
};

}  // namespace heddle
