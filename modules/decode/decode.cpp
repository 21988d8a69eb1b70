#include "modules/decode/decode.hpp"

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
    : Unit(module_name, site, Stage::issue), width_(config()[kWidth]) {}

LinkTiming Decode::output_timing() const {
  const Cycle latency = config()[kLatency];
  return {latency, static_cast<uint32_t>(latency + 2)};
}

void Decode::tick(Cycle now) {
  if (!fetched->ready(now)) return;
  if (now >= free_at_) {
    if (!decoded->can_push(now)) return;
    const Bundle bundle = fetched->pop(now);
    const Cycle cycles = bundle.count <= width_ ? 1 : ceil_div(bundle.count, width_);
    decoded->push(now, bundle, cycles - 1);
    free_at_ = now + cycles;
    instructions_ += bundle.count;
    busy_ += cycles;
  }
  if (fetched->ready(now)) wake_at(free_at_);
}

}  // namespace heddle
