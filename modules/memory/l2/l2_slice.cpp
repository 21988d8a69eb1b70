#include "modules/memory/l2/l2_slice.hpp"

#include <algorithm>
#include <cmath>

#include "modules/memory/cache/geometry.hpp"

namespace heddle {

const IntegerParameter kL2Size{
    "l2.size", 6 << 20, {128, uint64_t{4} << 30}, "bytes", "The L2 cache, all slices together"};
const IntegerParameter kL2Latency{"l2.latency",
                                  24,
                                  {1, 100000},
                                  "cycles",
                                  "The time through a slice. A load that hits in L2 takes this, "
                                  "latency.l1 and twice interconnect.latency"};

namespace {

const IntegerParameter kWays{"l2.ways", 16, {1, 1024}, "lines", "Lines in each set"};
const ChoiceParameter kReplacement{"l2.replacement", "lru", Registry<ReplacementPolicy>::choices,
                                   "Which line of a full L2 set is evicted"};
const RealParameter kReadRate{
    "l2.bytes_per_cycle", 28, {1, 1024}, "bytes/cycle", "The rate at which one slice is read"};
const RealParameter kWriteRate{"l2.write_bytes_per_cycle",
                               16,
                               {1, 1024},
                               "bytes/cycle",
                               "The rate at which one slice is written"};
const IntegerParameter kFetchBytes{"l2.fetch_bytes",
                                   64,
                                   {kSectorBytes, kLineBytes, IntegerParameter::kPowerOfTwo},
                                   "bytes",
                                   "The aligned unit in which misses read DRAM"};
const IntegerParameter kMissRegisters{"l2.miss_registers",
                                      192,
                                      {1, 16384},
                                      "lines",
                                      "Lines that can be on their way from DRAM to one slice"};
const IntegerParameter kMergesPerMiss{
    "l2.merges_per_miss", 128, {1, 16384}, "requests", "Requests that can wait for the same line"};
const RealParameter kAtomicCycles{"l2.atomic_cycles",
                                  1.3,
                                  {0.1, 10000},
                                  "cycles",
                                  "The interval between atomic operations on one address"};
const IntegerParameter kAtomicLatency{
    "l2.atomic_latency", 30, {0, 100000}, "cycles", "What an atomic takes beyond a load"};

const ConfigRule kEachSliceHoldsOneSet{
    [](const Config& config) { require_one_set(config, kL2Size, kWays, &kL2Slices); }};

const Metric kHitRate{
    "l2.hit_rate", "fraction",
    "Of the sectors that were read from L2, those present or already on their way",
    "l2.read_sectors", [](const Statistics& s) {
      return s.ratio("l2.hit_sectors", "l2.read_sectors") +
             s.ratio("l2.merged_sectors", "l2.read_sectors");
    }};

}  // namespace

L2Slice::Ticks L2Slice::ticks(double cycles) { return std::llround(cycles * kTicksPerCycle); }

L2Slice::L2Slice(const sc_core::sc_module_name& module_name, const Site& site, unsigned index)
    : Unit(module_name, site, Stage::cache),
      interleaving_(config()),
      member_(index % interleaving_.slices_per_channel()),
      read_ticks_(ticks(kSectorBytes / config()[kReadRate])),
      write_ticks_(ticks(kSectorBytes / config()[kWriteRate])),
      atomic_ticks_(ticks(config()[kAtomicCycles])),
      atomic_latency_(config()[kAtomicLatency]),
      fetch_sectors_(config()[kFetchBytes] / kSectorBytes),
      merges_per_miss_(config()[kMergesPerMiss]),
      tags_(config()[kL2Size] / interleaving_.slices(), config()[kWays],
            Registry<ReplacementPolicy>::create(config()[kReplacement], config())),
      misses_(config()[kMissRegisters]) {}

void L2Slice::tick(Cycle now) {
  while (fills->ready(now)) {
    const DramRequest fill = fills->pop(now);
    misses_.fill(fill.line, fill.sectors,
                 [this](const LineRequest& request) { filled_.push_back(request); });
  }
  stalls_.charge(serve(now), now);
}

Counter* L2Slice::serve(Cycle now) {
  while (!filled_.empty() || requests->ready(now)) {
    if (const Cycle free_at = port_free_at_ / kTicksPerCycle; now < free_at) {
      wake_at(free_at);
      return &port_stalls_;
    }
    if (!replies->can_push(now)) return &interconnect_stalls_;
    if (!filled_.empty()) {
      reply(filled_.front(), now);
      filled_.pop_front();
      continue;
    }
    if (Counter* obstacle = look_up(requests->front(), now)) return obstacle;
    requests->pop(now);
    ++requests_;
  }
  return nullptr;
}

Counter* L2Slice::look_up(const LineRequest& request, Cycle now) {
  if (request.kind == RequestKind::fence) {
    reply(request, now);
    return nullptr;
  }
  const Line line = interleaving_.within_slice(request.line);
  const TagArray::Probe probe = tags_.probe(line);
  const Sectors read = request.kind == RequestKind::store ? 0 : request.sectors;
  auto* entry = read != 0 ? misses_.find(line) : nullptr;
  const Sectors pending = entry != nullptr ? entry->pending() : 0;
  const Sectors absent = ~(probe.valid() | pending);
  const Sectors fetched = fetch_unit_of(read & absent) & absent;
  const Sectors awaited = read & (pending | fetched);

  if (awaited != 0 && (entry == nullptr ? misses_.full() : entry->waiters() >= merges_per_miss_)) {
    return &register_stalls_;
  }
  if (fetched != 0 && !reads->can_push(now)) return &dram_stalls_;
  if (probe.tag == nullptr && !write_backs->can_push(now)) return &dram_stalls_;

  place(probe, request, read | fetched, now);
  read_sectors_ += sector_count(read);
  hit_sectors_ += sector_count(read & ~awaited);
  if (awaited == 0) {
    reply(request, now);
    return nullptr;
  }

  LineRequest waiter = request;
  waiter.source = DataSource::dram;
  misses_.wait(misses_.expect(entry, line, fetched), awaited, waiter);
  if (fetched != 0) reads->push(now, {line, member_, fetched, false});
  merged_sectors_ += sector_count(read & pending);
  fetched_sectors_ += sector_count(fetched);
  hold_port(now, read_ticks_);
  return nullptr;
}

Sectors L2Slice::fetch_unit_of(Sectors sectors) const {
  Sectors widened = 0;
  for (unsigned unit = low_bits(fetch_sectors_); unit <= kWholeLine; unit <<= fetch_sectors_) {
    if ((sectors & unit) != 0) widened |= unit;
  }
  return widened;
}

void L2Slice::place(const TagArray::Probe& probe, const LineRequest& request, Sectors incoming,
                    Cycle now) {
  const TagArray::Placed placed = tags_.use(probe, request.is_streaming());
  placed.tag.valid |= incoming | request.overwritten;
  if (request.writes()) placed.tag.dirty |= request.sectors;
  if (const Sectors dirty = placed.evicted.dirty; dirty != 0) {
    write_backs->push(now, {placed.evicted.line(), member_, dirty, true});
    written_back_sectors_ += sector_count(dirty);
  }
}

void L2Slice::reply(const LineRequest& request, Cycle now) {
  const unsigned sectors = sector_count(request.sectors);
  Ticks time = std::max(sectors, 1U) * (request.writes() ? write_ticks_ : read_ticks_);
  Cycle delay = 0;
  if (request.is_atomic()) {
    // Different sectors proceed side by side.
    const unsigned repeats = request.passes - sectors;
    time = std::max(time, (repeats + 1) * atomic_ticks_);
    delay = atomic_latency_ + repeats * atomic_ticks_ / kTicksPerCycle;
    atomic_sectors_ += sectors;
    atomic_passes_ += request.passes;
  } else if (request.writes()) {
    written_sectors_ += sectors;
  }
  hold_port(now, time);
  replies->push(now, request, delay);
}

void L2Slice::hold_port(Cycle now, Ticks time) {
  port_free_at_ = std::max(port_free_at_, now * kTicksPerCycle) + time;
}

void L2Slice::preload(Line line, Sectors sectors) {
  TagArray::Tag& tag = tags_.use(tags_.probe(interleaving_.within_slice(line))).tag;
  tag.valid |= sectors;
  tag.dirty &= ~sectors;
}

}  // namespace heddle
