#include "modules/decode/decode.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "modules/messages/code_line.hpp"

namespace heddle {
namespace {

const IntegerParameter kWidth{
    "decode.width", 4, {1, 64}, "instructions", "Decoded in a cycle, for each scheduler"};
const IntegerParameter kLatency{"decode.latency",
                                1,
                                {1, 1 << 20},
                                "cycles",
                                "From the start of decoding to the instruction buffer"};

/// In one buffer. Its instructions may start in the middle of a line, and no bundle spans two.
unsigned most_bundles(BufferShape shape) {
  return (ceil_div(shape.entries, kInstructionsPerLine) + 1) *
         ceil_div(kInstructionsPerLine, shape.bundle_size);
}

}  // namespace

Decode::Decode(const sc_core::sc_module_name& module_name, const Site& site)
    : CalledUnit(module_name, site, Stage::front),
      streams_(Streams(config()).count()),
      width_(config()[kWidth]),
      shape_(config()),
      ring_mask_(std::bit_ceil(most_bundles(shape_)) - 1),
      latency_(config()[kLatency]) {}

Cycle Decode::decode(StreamId stream, unsigned instructions, Cycle offered, Cycle now) {
  const Cycle started = std::max(offered, free_at_);
  const Cycle cycles = instructions <= width_ ? 1 : ceil_div(instructions, width_);
  free_at_ = started + cycles;
  instructions_ += instructions;
  busy_ += cycles;

  Buffer& buffer = buffers_[stream];
  buffer.tail += instructions;
  buffer.ring[buffer.next++ & ring_mask_] = {free_at_ - 1 + latency_, buffer.tail};
  if (buffer.is_awaited) [[unlikely]] {
    announce(stream, now);
  }
  return started;
}

Supply Decode::start(StreamId stream, const Code& code, Pc pc, Cycle now) {
  if (buffers_.empty()) {  // Most SMs of a small run stay idle.
    buffers_.resize(streams_);
    bundles_.resize(size_t{streams_} * (ring_mask_ + 1));
  }
  Buffer& buffer = empty(stream, code, pc);
  fetch->start(stream, code, pc, now);
  return supply_of(buffer);
}

Supply Decode::flush(StreamId stream, const Code& code, Pc pc, Cycle now) {
  Buffer& buffer = empty(stream, code, pc);
  fetch->redirect(stream, code, pc, now);
  return supply_of(buffer);
}

Supply Decode::advance(StreamId stream, Pc pc, Cycle now) {
  Buffer& buffer = buffers_[stream];
  buffer.oldest += buffer.ring[buffer.oldest & ring_mask_].end == pc ? 1 : 0;
  fetch->credit(stream, pc - std::exchange(buffer.head, pc), now);
  return supply_of(buffer);
}

inline Decode::Buffer& Decode::empty(StreamId stream, const Code& code, Pc pc) {
  return buffers_[stream] = {&bundles_[size_t{stream} * (ring_mask_ + 1)], code.size, pc, pc};
}

[[gnu::noinline]] void Decode::announce(StreamId stream, Cycle now) {
  buffers_[stream].is_awaited = false;
  decoded->push(now, {stream, supply_of(buffers_[stream])});
}

/// It ends with its bundle, or sooner where that makes room for another.
inline Supply Decode::supply_of(Buffer& buffer) const {
  if (buffer.head == buffer.tail) [[unlikely]] {
    buffer.is_awaited = true;
    return {kNever, buffer.head};
  }
  const Bundle& oldest = buffer.ring[buffer.oldest & ring_mask_];
  if (buffer.tail == buffer.code_size) return {oldest.buffered_at, oldest.end};
  const Pc makes_room =
      std::max(buffer.tail + shape_.bundle_size, buffer.head + 1 + shape_.entries) - shape_.entries;
  return {oldest.buffered_at, std::min(oldest.end, makes_room)};
}

}  // namespace heddle
