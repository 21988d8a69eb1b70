#include "modules/fetch/fetch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace heddle {
namespace {

constexpr unsigned kInstructionsPerLine = kCodeLineBytes / kInstructionBytes;

/// How many cycles ahead bundles are given their turn. Those of a stream that is then flushed are
/// wasted, so this must stay short.
constexpr Cycle kQueueCycles = 4;

const IntegerParameter kWidth{"fetch.width",
                              4,
                              {1, 64},
                              "instructions",
                              "Fetched for one warp in a cycle, within one cache line"};
const IntegerParameter kBufferEntries{"fetch.buffer_entries",
                                      8,
                                      {1, 1024},
                                      "instructions",
                                      "The size of each warp's instruction buffer"};
const FlagParameter kPerfectCache{"fetch.perfect_cache", false, "Every instruction fetch hits"};
const IntegerParameter kCacheBytes{
    "fetch.cache_size",
    12 << 10,
    {kCodeLineBytes, 16 << 20},
    "bytes",
    "Each scheduler's instruction cache. An instruction takes 16 bytes, and a line 128"};
const IntegerParameter kCacheWays{"fetch.cache_ways", 4, {1, 256}, "ways", "Its associativity"};

const ConfigRule kWholeSets{[](const Config& config) {
  if (config[kCacheBytes] % (config[kCacheWays] * kCodeLineBytes) == 0) return;
  config.reject(
      {&kCacheBytes, &kCacheWays},
      fmt::format("fetch.cache_size ({}) is not a whole number of sets of {} ways of {} bytes",
                  config[kCacheBytes], config[kCacheWays], kCodeLineBytes));
}};

/// In one buffer. Its instructions may start in the middle of a line, and no bundle spans two.
unsigned most_bundles(unsigned buffer_entries, unsigned bundle_size) {
  return (ceil_div(buffer_entries, kInstructionsPerLine) + 1) *
         ceil_div(kInstructionsPerLine, bundle_size);
}

}  // namespace

Fetch::Fetch(const sc_core::sc_module_name& module_name, const Site& site)
    : Unit(module_name, site, Stage::front),
      bundle_size_(std::min(config()[kWidth], config()[kBufferEntries])),
      buffer_entries_(config()[kBufferEntries]),
      ring_size_(std::bit_ceil(most_bundles(buffer_entries_, bundle_size_))),
      is_perfect_(config()[kPerfectCache]),
      cache_(config()[kCacheBytes] / kCodeLineBytes / config()[kCacheWays], config()[kCacheWays]) {}

void Fetch::load_code(Address base, Pc operations, unsigned streams) {
  code_base_ = base;
  code_end_ = operations;
  streams_.assign(streams, {});
  bundles_.resize(size_t{streams} * ring_size_);
  waiting_ = SlotSet(streams);
}

Supply Fetch::start(StreamId stream, Pc pc, Cycle now) { return restart(stream, pc, now + 1, now); }

Supply Fetch::flush(StreamId stream, Pc pc, Cycle now) {
  ++flushes_;
  return restart(stream, pc, now, now);
}

[[gnu::flatten]] Supply Fetch::restart(unsigned stream, Pc pc, Cycle from, Cycle now) {
  streams_[stream] = {.head = pc, .tail = pc};
  waiting_.erase(stream);
  return refill(stream, from, now);
}

[[gnu::flatten]] Supply Fetch::advance(StreamId stream, Pc pc, Cycle now) {
  Stream& state = streams_[stream];
  state.head = pc;
  state.oldest += bundle(stream, state.oldest).end == pc ? 1 : 0;
  return refill(stream, now + 1, now);
}

inline Supply Fetch::refill(unsigned stream, Cycle from, Cycle now) {
  while (wants_bundle(streams_[stream])) {
    if (!waiting_.empty() || free_at_ >= now + kQueueCycles) [[unlikely]] {
      waiting_.insert(stream);
      wake_at(std::max(free_at_, now + 1));
      break;
    }
    serve(stream, std::max(from, free_at_), now);
  }
  return supply_of(stream);
}

/// It ends with its bundle, or sooner where that makes room for another.
inline Supply Fetch::supply_of(unsigned stream) {
  const Stream& state = streams_[stream];
  if (state.is_empty()) return {kNever, state.head};
  const Bundle& oldest = bundle(stream, state.oldest);
  if (state.tail == code_end_) return {oldest.buffered_at, oldest.end};
  const Pc makes_room =
      std::max(state.tail + bundle_size_, state.head + 1 + buffer_entries_) - buffer_entries_;
  return {oldest.buffered_at, std::min(oldest.end, makes_room)};
}

void Fetch::tick(Cycle now) {
  while (fills->ready(now)) fill(fills->pop(now).address);
  if (!waiting_.empty() && free_at_ <= now) serve_waiting(now);
  if (!waiting_.empty()) wake_at(free_at_);
}

void Fetch::fill(Address line) {
  cache_.fill(line);
  std::erase(lines_on_order_, line);
  for (unsigned id = 0; id < streams_.size(); ++id) {
    Stream& stream = streams_[id];
    if (!stream.is_parked || line_of(stream.tail) != line) continue;
    stream.is_parked = false;
    stream.has_line = true;
    waiting_.insert(id);
  }
}

void Fetch::serve_waiting(Cycle now) {
  const unsigned id = waiting_.round_robin(turn_);
  turn_ = id + 1;
  const Stream& stream = streams_[id];
  const bool was_empty = stream.is_empty();
  serve(id, now, now);
  if (!wants_bundle(stream)) waiting_.erase(id);
  if (was_empty && !stream.is_empty()) {
    fetched->push(now, {static_cast<StreamId>(id), supply_of(id)});
  }
}

inline void Fetch::serve(unsigned stream, Cycle cycle, Cycle now) {
  Stream& state = streams_[stream];
  const Address line = line_of(state.tail);
  if (!is_perfect_ && !cache_.look_up(line) && !state.has_line) return park(state, cycle, now);

  const unsigned count = std::min(std::min(bundle_size_, code_end_ - state.tail),
                                  kInstructionsPerLine - state.tail % kInstructionsPerLine);
  const Decoding::Turn turn = decode->decode(count, cycle + 1);
  free_at_ = turn.start;
  state.tail += count;
  bundle(stream, state.next++) = {turn.buffered_at, state.tail};
  state.has_line = false;
  instructions_ += count;
  ++hits_;
}

[[gnu::noinline]] void Fetch::park(Stream& stream, Cycle cycle, Cycle now) {
  const Address line = line_of(stream.tail);
  if (std::ranges::find(lines_on_order_, line) == lines_on_order_.end()) {
    misses->push(now, {line}, cycle - now);
    lines_on_order_.push_back(line);
    ++missed_;
  }
  stream.is_parked = true;
  free_at_ = cycle + 1;
}

Address Fetch::line_of(Pc pc) const {
  return code_base_ + Address{pc} / kInstructionsPerLine * kCodeLineBytes;
}

}  // namespace heddle
