#include "modules/fetch/fetch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "arch/state/grid.hpp"
#include "modules/messages/machine.hpp"

namespace heddle {
namespace {

constexpr unsigned kInstructionsPerLine = kCodeLineBytes / kInstructionBytes;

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

}  // namespace

Fetch::Fetch(const sc_core::sc_module_name& module_name, const Site& site)
    : Unit(module_name, site, Stage::issue),
      bundle_size_(bundle_size(config())),
      buffer_entries_(config()[kBufferEntries]),
      is_perfect_(config()[kPerfectCache]),
      streams_(warps_per_scheduler(config()) * streams_per_warp(config())),
      wanting_(streams_.size()),
      cache_(config()[kCacheBytes] / kCodeLineBytes / config()[kCacheWays], config()[kCacheWays]) {}

void Fetch::begin_launch(const ActiveKernel& kernel, Cycle /*now*/) {
  load_code(kernel.code_base, kernel.grid.program.operations.size());
}

void Fetch::load_code(Address base, Pc operations) {
  code_base_ = base;
  code_end_ = operations;
  for (Stream& stream : streams_) stream = {.epoch = stream.epoch};
  wanting_.clear();
}

void Fetch::list_state(WorkingSet& set) const {
  list_members(*this, set);
  set.add_elements(streams_);
  cache_.list_state(set);
}

[[gnu::flatten]] void Fetch::tick(Cycle now) {
  requests.for_each_ready(now, [&](unsigned /*index*/, Link<FetchRequest>& link) {
    while (link.ready(now)) accept(link.pop(now));
  });
  while (!lines_on_order_.empty() && fills->ready(now)) fill(fills->pop(now).address);

  const unsigned stream = wanting_.round_robin(turn_);
  if (stream == SlotSet::kNone || !serve(stream, now)) return;
  turn_ = stream + 1;
  update(stream);
  wake_after_if(!wanting_.empty(), now);
}

Address Fetch::line_of(Pc pc) const {
  return code_base_ + Address{pc} / kInstructionsPerLine * kCodeLineBytes;
}

void Fetch::accept(const FetchRequest& request) {
  Stream& stream = streams_[request.stream];
  const auto age = static_cast<int16_t>(request.epoch - stream.epoch);
  if (request.restart_at != kNoPc && age > 0) {
    stream = {request.restart_at, static_cast<uint16_t>(buffer_entries_), request.epoch};
  } else if (age == 0) {
    stream.room += request.freed;
  }
  update(request.stream);
}

[[gnu::noinline]] void Fetch::fill(Address line) {
  cache_.fill(line);
  std::erase(lines_on_order_, line);
  for (unsigned id = 0; id < streams_.size(); ++id) {
    Stream& stream = streams_[id];
    if (!stream.is_parked || line_of(stream.next) != line) continue;
    stream.is_parked = false;
    stream.has_line = true;
    update(id);
  }
}

void Fetch::update(unsigned stream) {
  const Stream& state = streams_[stream];
  wanting_.erase(stream);
  wanting_.insert_if((state.next < code_end_) & (state.room >= bundle_size_) & !state.is_parked,
                     stream);
}

[[gnu::noinline]] bool Fetch::park(Stream& stream, Address line, Cycle now) {
  if (std::ranges::find(lines_on_order_, line) == lines_on_order_.end()) {
    if (!misses->can_push(now)) return false;
    misses->push(now, {line});
    lines_on_order_.push_back(line);
    ++missed_;
  }
  stream.is_parked = true;
  return true;
}

bool Fetch::serve(unsigned stream, Cycle now) {
  if (!bundles->can_push(now)) return false;
  Stream& state = streams_[stream];
  const Address line = line_of(state.next);
  if (!is_perfect_ && !cache_.look_up(line) && !state.has_line) return park(state, line, now);
  const unsigned count = std::min(std::min(bundle_size_, code_end_ - state.next),
                                  kInstructionsPerLine - state.next % kInstructionsPerLine);
  bundles->push(now, {static_cast<StreamId>(stream), state.epoch, count});
  state.next += count;
  state.room -= count;
  state.has_line = false;
  fetched_ += count;
  ++hits_;
  return true;
}

}  // namespace heddle
