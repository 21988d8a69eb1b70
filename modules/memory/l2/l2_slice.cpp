#include "modules/memory/l2/l2_slice.hpp"

#include <algorithm>
#include <cmath>

#include "modules/base/clock_domain.hpp"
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
const ChoiceParameter kIndex{"l2.index", "hash", SetIndex::choices,
                             "Which set holds a line, by its number among its slice's lines"};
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
const IntegerParameter kFarLatency{
    "l2.far_latency",
    150,
    {2, 100000},
    "cycles",
    "With two l2.partitions, the time from one to the other and back"};

/// Requests that wait at a slice's twin, beyond those on the wires.
constexpr Cycle kTwinQueue = 32;
/// Tells the tag of a copy from that of the slice's own line with the same number.
constexpr Line kCopy = Line{1} << 53;

const ConfigRule kEachSliceHoldsOneSet{
    [](const Config& config) { require_one_set(config, kL2Size, kWays, &kL2Slices); }};

const Metric kHitRate{
    "l2.hit_rate", "fraction",
    "Of the sectors that were read from L2, those present or already on their way",
    "l2.read_sectors", [](const Statistics& s) {
      return s.ratio("l2.hit_sectors", "l2.read_sectors") +
             s.ratio("l2.merged_sectors", "l2.read_sectors");
    }};

uint64_t slice_bytes(const Config& config) { return config[kL2Size] / config[kL2Slices]; }

TagArray make_tags(PolicyHost& host, unsigned index) {
  const Config& config = host.config();
  return {slice_bytes(config), static_cast<unsigned>(config[kWays]),
          make_l2_replacement(host, index), SetIndex(config[kIndex]), &host};
}

}  // namespace

std::unique_ptr<ReplacementPolicy> make_l2_replacement(PolicyHost& host, unsigned slice) {
  const Config& config = host.config();
  return host.build<ReplacementPolicy>(config[kReplacement],
                                       cache_seat(slice_bytes(config), config[kWays], slice));
}

L2Slice::Ticks L2Slice::ticks(double cycles) { return std::llround(cycles * kTicksPerCycle); }

L2Slice::L2Slice(const sc_core::sc_module_name& module_name, const Site& site, unsigned index,
                 CausalMemory& values)
    : Unit(module_name, site, Stage::cache),
      values_(values),
      interleaving_(config()),
      index_(index),
      member_(index % interleaving_.slices_per_controller()),
      read_ticks_(ticks(kSectorBytes / config()[kReadRate])),
      write_ticks_(ticks(kSectorBytes / config()[kWriteRate])),
      atomic_ticks_(ticks(config()[kAtomicCycles])),
      atomic_latency_(config()[kAtomicLatency]),
      fetch_sectors_(config()[kFetchBytes] / kSectorBytes),
      merges_per_miss_(config()[kMergesPerMiss]),
      tags_(make_tags(domain().new_policy_host(), index)),
      misses_(config()[kMissRegisters]),
      copy_misses_(interleaving_.is_split() ? config()[kMissRegisters] : 1) {}

void L2Slice::connect_to_twin(L2Slice& twin) {
  const Cycle there = config()[kFarLatency] / 2;
  connect(ask_twin_, twin.twin_asks_, {there, static_cast<uint32_t>(there + kTwinQueue)});
  connect(tell_twin_, twin.twin_tells_, {.latency = config()[kFarLatency] - there});
}

[[gnu::flatten]] void L2Slice::tick(Cycle now) {
  stalls_.settle(now);
  fills.for_each_ready(now, [&](unsigned /*channel*/, Link<DramRequest>& link) {
    while (link.ready(now)) {
      const DramRequest fill = link.pop(now);
      misses_.fill(fill.line, fill.sectors,
                   [this](const LineRequest& request) { filled_.push_back(request); });
    }
  });
  send_victim(now);
  while (interleaving_.is_split() && twin_tells_->ready(now)) hear_from_twin(twin_tells_->pop(now));
  stalls_.go_on_with(serve(now));
}

void L2Slice::hear_from_twin(const LineRequest& message) {
  const Line line = interleaving_.home_of(message.line).line;
  if (is_from_twin(message)) {
    drop_copy(line, message.sectors);
  } else if (message.writes()) {
    relayed_.push_back(message);
  } else {
    copy_misses_.fill(line, message.sectors, [&](const LineRequest& request) {
      filled_.emplace_back(request).source = message.source;
    });
  }
}

Counter* L2Slice::serve(Cycle now) {
  for (; !relayed_.empty(); relayed_.pop_front()) {
    if (!replies->can_push(now)) return &interconnect_stalls_;
    replies->push(now, relayed_.front());
  }
  while (!filled_.empty() || requests->ready(now) || twin_is_asking(now)) {
    if (const Cycle free_at = port_free_at_ / kTicksPerCycle; now < free_at) {
      wake_from_tick(now, free_at);
      return &port_stalls_;
    }
    if (!replies->can_push(now)) return &interconnect_stalls_;
    if (!filled_.empty()) {
      bill(filled_.front().account);
      reply(filled_.front(), now);
      filled_.pop_front();
    } else if (Counter* obstacle = take_oldest(now)) {
      return obstacle;
    }
  }
  return nullptr;
}

/// The twin's requests pass one that is stuck, which may be waiting for the twin.
Counter* L2Slice::take_oldest(Cycle now) {
  if (!interleaving_.is_split() || requests->arrival() < twin_asks_->arrival()) {
    Counter* obstacle = take(requests, now);
    if (obstacle == nullptr) ++requests_;
    if (obstacle == nullptr || !twin_is_asking(now)) return obstacle;
  }
  return take(twin_asks_, now);
}

Counter* L2Slice::take(const Input<LineRequest>& input, Cycle now) {
  bill(input->front().account);
  Counter* obstacle = look_up(input->front(), now);
  if (obstacle != nullptr) return obstacle;
  input->pop(now);
  return nullptr;
}

Counter* L2Slice::look_up(const LineRequest& request, Cycle now) {
  if (request.kind == RequestKind::fence) {
    admit(request, now);
    reply(request, now);
    return nullptr;
  }
  const auto [home, line] = interleaving_.home_of(request.line);
  if (home == index_) return look_up_own(request, line, now);
  return request.writes() ? pass_to_twin(request, line, now) : look_up_copy(request, line, now);
}

Counter* L2Slice::look_up_own(const LineRequest& request, Line line, Cycle now) {
  const TagArray::Probe probe = tags_.probe(line);
  const Sectors read = request.kind == RequestKind::store ? 0 : request.sectors;
  auto* entry = read != 0 ? misses_.find(line) : nullptr;
  const Sectors pending = entry != nullptr ? entry->pending() : 0;
  const Sectors absent = ~(probe.valid() | pending);
  const Sectors fetched = (read & absent) != 0 ? fetch_unit_of(read & absent) & absent : 0;
  const Sectors awaited = read & (pending | fetched);

  if (awaited != 0 && !can_wait(misses_, entry)) return &register_stalls_;
  Link<DramRequest>* channel =
      fetched != 0 ? &reads[interleaving_.channel_of(line, member_)] : nullptr;
  if (channel != nullptr && !channel->can_push(now)) return &dram_stalls_;
  if (probe.tag == nullptr && victim_) return &dram_stalls_;

  const bool may_be_copied = interleaving_.is_split() && (probe.valid() & request.sectors) != 0;
  if (may_be_copied && request.writes() && !is_from_twin(request)) tell_twin_->push(now, request);
  if (tags_.is_watched()) [[unlikely]] {
    announce(probe, request, read & fetched, read & pending, now);
  }
  place(probe, request, read | fetched, now);
  admit(request, now);
  read_sectors_ += sector_count(read);
  hit_sectors_ += sector_count(read & ~awaited);
  if (awaited == 0) {
    reply(request, now);
    return nullptr;
  }

  misses_.wait(misses_.expect(entry, line, fetched), awaited, request).source = DataSource::dram;
  if (channel != nullptr) {
    channel->push(now, {line, member_, fetched, false, request.account,
                        has_escorts_ ? &request.escort->access : nullptr});
  }
  merged_sectors_ += sector_count(read & pending);
  fetched_sectors_ += sector_count(fetched);
  hold_port(now, read_ticks_);
  return nullptr;
}

/// The sectors that it asks for are counted as read at their home, so a far hit is a hit.
Counter* L2Slice::look_up_copy(const LineRequest& request, Line line, Cycle now) {
  const TagArray::Probe probe = tags_.probe(line | kCopy);
  auto* entry = copy_misses_.find(line);
  const Sectors merged = entry != nullptr ? request.sectors & entry->pending() : 0;
  const Sectors asked = request.sectors & ~(probe.valid() | merged);
  const Sectors awaited = merged | asked;

  if (awaited != 0 && !can_wait(copy_misses_, entry)) return &register_stalls_;
  if (asked != 0 && !ask_twin_->can_push(now)) return &partition_stalls_;
  if (probe.tag == nullptr && victim_) return &dram_stalls_;

  if (tags_.is_watched()) [[unlikely]] {
    announce(probe, request, asked, merged, now);
  }
  place(probe, request, request.sectors, now);
  if (asked == 0) admit(request, now);
  read_sectors_ += sector_count(request.sectors & ~asked);
  hit_sectors_ += sector_count(request.sectors & ~awaited);
  if (awaited == 0) {
    reply(request, now);
    return nullptr;
  }

  copy_misses_.wait(copy_misses_.expect(entry, line, asked), awaited, request);
  if (asked != 0) {
    LineRequest question = request;
    question.sectors = asked;
    ask_twin_->push(now, question);
  }
  merged_sectors_ += sector_count(merged);
  far_sectors_ += sector_count(asked);
  hold_port(now, read_ticks_);
  return nullptr;
}

Counter* L2Slice::pass_to_twin(const LineRequest& request, Line line, Cycle now) {
  if (!ask_twin_->can_push(now)) return &partition_stalls_;
  // A store updates the copy on its way, but only the home knows the result of an atomic.
  if (request.is_atomic()) drop_copy(line, request.sectors);
  ask_twin_->push(now, request);
  far_sectors_ += sector_count(request.sectors);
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

[[gnu::noinline]] void L2Slice::announce(const TagArray::Probe& probe, const LineRequest& request,
                                         Sectors fetched, Sectors merged, Cycle now) {
  CacheAccess access = has_escorts_ ? request.escort->access : request.describe(now);
  access.cycle = now;
  access.sectors = request.sectors;
  tags_.announce(probe.line, access);
  if (request.kind != RequestKind::store) tags_.report_read(probe, fetched, merged);
}

void L2Slice::place(const TagArray::Probe& probe, const LineRequest& request, Sectors incoming,
                    Cycle now) {
  const TagArray::Placed placed = tags_.use(probe, request.is_streaming());
  placed.tag.valid |= incoming | request.overwritten;
  if (request.writes()) placed.tag.dirty |= request.sectors;
  if (const Sectors dirty = placed.evicted.dirty; dirty != 0) {
    victim_ = {placed.evicted.line(), member_, dirty, true, request.account};
    written_back_sectors_ += sector_count(dirty);
    send_victim(now);
  }
}

void L2Slice::send_victim(Cycle now) {
  if (!victim_) return;
  Link<DramRequest>& channel = write_backs[interleaving_.channel_of(victim_->line, member_)];
  if (!channel.can_push(now)) return;
  channel.push(now, *victim_);
  victim_.reset();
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
  (is_from_twin(request) ? tell_twin_ : replies)->push(now, request, delay);
}

void L2Slice::hold_port(Cycle now, Ticks time) {
  port_free_at_ = std::max(port_free_at_, now * kTicksPerCycle) + time;
}

TagArray::Tag& L2Slice::use_freely(Line line, CachedLine cached) {
  if (tags_.is_watched()) {
    tags_.announce(line, {.cycle = domain().now(),
                          .address = cached.first_address(),
                          .sectors = static_cast<Sectors>(cached.valid),
                          .kind = CacheAccess::Kind::host_copy});
  }
  TagArray::Tag& tag = tags_.use(tags_.probe(line), cached.streaming != 0).tag;
  tag.valid |= cached.valid;
  return tag;
}

void L2Slice::preload(Line line, CachedLine copied) {
  use_freely(line, copied).dirty &= ~copied.valid;
}

void L2Slice::restore(Line line, CachedLine cached) {
  TagArray::Tag& tag = use_freely(line, cached);
  tag.dirty |= cached.dirty;
  if (cached.dirty == 0 && cached.was_held == 0) tag.valid |= fetch_unit_of(cached.valid);
}

void L2Slice::restore_copy(Line line, CachedLine cached) { use_freely(line | kCopy, cached); }

std::vector<CachedLine> L2Slice::cached_lines() const {
  std::vector<CachedLine> lines;
  for (const TagArray::Tag tag : tags_.contents()) {
    const bool is_copy = (tag.line() & kCopy) != 0;
    const unsigned home = is_copy ? interleaving_.twin_of(index_) : index_;
    const unsigned near_sm = interleaving_.is_near(index_, 0) ? 0 : 1;
    lines.push_back({tag.valid, tag.dirty,
                     is_copy ? CachedLine::side_of(near_sm) : CachedLine::kHome,
                     interleaving_.line_at({home, tag.line() & ~kCopy}), true, tag.streaming});
  }
  return lines;
}

void L2Slice::drop_copy(Line line, Sectors sectors) {
  if (TagArray::Tag* tag = tags_.probe(line | kCopy).tag) tag->valid &= ~sectors;
}

}  // namespace heddle
