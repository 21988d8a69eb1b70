#include "modules/decode/decode.hpp"

#include <algorithm>

namespace heddle {
namespace {

const IntegerParameter kWidth{
    "decode.width", 4, {1, 64}, "instructions", "Decoded in a cycle, for each scheduler"};
const IntegerParameter kLatency{"decode.latency",
                                1,
                                {1, 1 << 20},
                                "cycles",
                                "From the start of decoding to the instruction buffer"};

}  // namespace

Decode::Decode(const sc_core::sc_module_name& module_name, const Site& site)
    : CalledUnit(module_name, site, Stage::issue),
      width_(config()[kWidth]),
      latency_(config()[kLatency]) {}

Decode::Turn Decode::decode(unsigned instructions, Cycle offered) {
  const Cycle start = std::max(offered, free_at_);
  const Cycle cycles = instructions <= width_ ? 1 : ceil_div(instructions, width_);
  free_at_ = start + cycles;
  instructions_ += instructions;
  busy_ += cycles;
  return {start, free_at_ - 1 + latency_};
}

}  // namespace heddle
