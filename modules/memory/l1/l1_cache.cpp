#include "modules/memory/l1/l1_cache.hpp"

#include <algorithm>

#include "modules/base/warp_directory.hpp"
#include "modules/memory/cache/geometry.hpp"
#include "modules/memory/l1/capacity.hpp"

namespace heddle {
namespace {

const IntegerParameter kLatency{
    "latency.l1", 28, {1, 100000}, "cycles", "A load that hits in the L1 data cache"};
const IntegerParameter kBanks{"l1.banks",
                              32,
                              {1, 32, IntegerParameter::kPowerOfTwo},
                              "banks",
                              "Banks, over which each line is split evenly"};
const IntegerParameter kTagsPerCycle{
    "l1.tags_per_cycle", 4, {1, 64}, "lines", "Lines of one access that are looked up in a cycle"};
const IntegerParameter kMissRegisters{
    "l1.miss_registers", 512, {1, 16384}, "lines", "Lines that can be on their way from L2"};
const IntegerParameter kMergesPerMiss{
    "l1.merges_per_miss", 64, {1, 16384}, "requests", "Loads that can wait for the same line"};
const ChoiceParameter kIndex{"l1.index", "hash", SetIndex::choices, "Which set of L1 holds a line"};
const FlagParameter kWriteAllocate{"l1.write_allocate", true,
                                   "Keep the sectors that a store writes whole"};
const FlagParameter kKeepAcrossLaunches{
    "l1.keep_across_launches", false,
    "Keep the L1's lines from one launch to the next. GPUs drop them, since L1s are not coherent"};

const ConfigRule kHoldsOneSet{
    [](const Config& config) { require_one_set(config, kL1Size, kL1Ways); }};

const Metric kHitRate{"l1.hit_rate", "fraction",
                      "Of the sectors that loads looked up, those in L1 or already on their way",
                      "l1.load_sectors", [](const Statistics& s) {
                        return s.ratio("l1.hit_sectors", "l1.load_sectors") +
                               s.ratio("l1.merged_sectors", "l1.load_sectors");
                      }};

bool bypasses_l1(const LineRequest& request) {
  return request.cache == CacheOperator::cg || request.cache == CacheOperator::cv;
}

bool looks_up(const LineRequest& request) {
  return request.kind == RequestKind::load && !bypasses_l1(request);
}

/// Widens `words` to all the words of their banks.
uint32_t whole_banks(uint32_t words, unsigned bank_words) {
  for (uint64_t bank = low_bits(bank_words); bank <= UINT32_MAX; bank <<= bank_words) {
    if ((words & bank) != 0) words |= bank;
  }
  return words;
}

}  // namespace

L1Cache::L1Cache(const sc_core::sc_module_name& module_name, const Site& site, bool sends_escorts)
    : L1Cache(module_name, site, sends_escorts, L1Policies(site.policies)) {}

L1Cache::L1Cache(const sc_core::sc_module_name& module_name, const Site& site, bool sends_escorts,
                 L1Policies policies)
    : Unit(module_name, site, Stage::cache),
      latency_(config()[kLatency]),
      bank_words_(kLineBytes / sizeof(Word) / config()[kBanks]),
      slots_(slots_per_cycle(config())),
      tags_per_cycle_(config()[kTagsPerCycle]),
      merges_per_miss_(config()[kMergesPerMiss]),
      write_allocates_(config()[kWriteAllocate]),
      sends_escorts_(sends_escorts),
      is_curious_(sends_escorts || policies.bypass != nullptr),
      tags_(config()[kL1Size], config()[kL1Ways], std::move(policies.replacement),
            SetIndex(config()[kIndex]), &site.policies),
      misses_(config()[kMissRegisters]),
      look_ups_(slots_ * tags_per_cycle_),
      bank_queues_(kLineBytes / sizeof(Word), slots_),
      warps_(site.warps),
      bypass_(std::move(policies.bypass)) {
  if (bypass_) {
    unkept_sectors_.emplace(counters(), "l1.unkept_sectors", "sectors",
                            "Of the missed sectors, those that l1.bypass kept out of L1");
  }
  if (policies.prefetcher) {
    prefetches_ =
        std::make_unique<PrefetchQueue>(std::move(policies.prefetcher), site.policies, counters());
  }
}

void L1Cache::end_launch(Cycle now) {
  stalls_.settle(now);
  if (prefetches_) prefetches_->drop_all();
}

void L1Cache::make_room_for(const KernelArrival& kernel) {
  tags_.resize(l1_capacity(config(), kernel.carved_bytes));
  if (!config()[kKeepAcrossLaunches]) tags_.clear();
}

[[gnu::flatten]] void L1Cache::tick(Cycle now) {
  stalls_.settle(now);
  while (kernels->ready(now)) make_room_for(kernels->pop(now));
  while (from_l2->ready(now)) {
    receive(from_l2->pop(now), now);
  }
  while (uniform_misses->ready(now) && to_l2->can_push(now)) {
    const LineRequest request = uniform_misses->pop(now);
    bill(request.account);
    if (sends_escorts_) subject_ = request.describe(now);
    escort(to_l2->push(now, request));
  }
  Counter* const obstacle = serve_requests(now);
  stalls_.go_on_with(obstacle);
  if (prefetches_ && obstacle == nullptr) [[unlikely]] {
    prefetch(now);
  }
  report_hits(now);
  flushes.for_each_ready(
      now, [&](unsigned index, Link<Flush>& link) { answer_flushes(link, flushed[index], now); });
}

[[gnu::noinline]] void L1Cache::answer_flushes(Link<Flush>& link, Link<Flush>& answers, Cycle now) {
  for (; link.ready(now); has_begun_flush_ = false) {
    if (!std::exchange(has_begun_flush_, true)) stores_.add_flush();
    if (stores_.is_flushing()) return;
    answers.push(now, link.pop(now));
  }
}

void L1Cache::escort(LineRequest& sent) {
  sent.account = counters().account();
  if (sends_escorts_) [[unlikely]] {
    sent.escort = &(escorts_.take() = {subject_, sent.access});
  }
}

void L1Cache::receive(LineRequest reply, Cycle now) {
  if (sends_escorts_) [[unlikely]] {
    Escort& escort = *reply.escort;
    reply.access = escort.waiter;
    escorts_.give_back(escort);
  }
  const auto complete = [&](PendingAccess* access) {
    access->farthest = std::max(access->farthest, reply.source);
    if (++access->answered != access->sent) return;
    answered->push(now, {access, access->answered, access->farthest},
                   result_delay(access->message, latency_));
    access->sent = access->answered = 0;
  };
  if (reply.kind == RequestKind::uniform) {
    uniform_fills->push(now, reply);
  } else if (!reply.returns_data()) {
    stores_.acknowledge(reply.epoch, [&](PendingAccess* fence) {
      // Loads after the fence must see what other SMs have written.
      tags_.clear();
      complete(fence);
    });
  } else if (reply.access != nullptr) {
    complete(reply.access);
  } else {
    misses_.fill(reply.line, reply.sectors, complete);
  }
}

Counter* L1Cache::serve_requests(Cycle now) {
  const bool is_watched = is_curious_ || tags_.is_watched();
  for (; requests->ready(now); requests->pop(now)) {
    const LineRequest& request = requests->front();
    bill(request.access->message.account);
    if (request.access != current_ && now < free_at_) {
      wake_from_tick(now, free_at_);
      return &bank_stalls_;
    }
    Counter* const obstacle = is_watched ? serve_watched(request, now) : serve(request, now);
    if (obstacle != nullptr) return obstacle;
  }
  return nullptr;
}

Counter* L1Cache::serve(const LineRequest& request, Cycle now) {
  return looks_up(request) ? load(request, now) : pass_on(request, now);
}

[[gnu::noinline]] Counter* L1Cache::serve_watched(const LineRequest& request, Cycle now) {
  const InFlight& message = request.access->message;
  CacheAccess access = request.describe(now);
  access.who = warps_.find(message.scheduler, message.warp, message.operation);
  access.who.sm = request.sm;
  access.part = request.access->described;
  subject_ = tags_.announce(request.line, access);

  // A request that has to wait is served again, but the policy is asked once.
  if (!head_bypasses_) head_bypasses_ = should_bypass(request);
  Counter* const obstacle = *head_bypasses_ ? bypass(request, now) : serve(request, now);
  if (obstacle != nullptr) return obstacle;
  head_bypasses_.reset();
  ++request.access->described;
  return nullptr;
}

bool L1Cache::should_bypass(const LineRequest& request) {
  if (!bypass_ || !looks_up(request)) return false;
  if (tags_.probe(request.line).tag != nullptr || misses_.find(request.line) != nullptr)
    return false;
  return blaming("the bypass policy", [&] { return bypass_->bypasses(subject_, misses_.full()); });
}

Counter* L1Cache::bypass(const LineRequest& request, Cycle now) {
  if (!to_l2->can_push(now)) return &interconnect_stalls_;
  tags_.report_read(tags_.probe(request.line), request.sectors, 0);
  ++request.access->sent;
  escort(to_l2->push(now, request, reserve_banks(request, now) - now));
  for (Counter* counter : {&load_sectors_, &missed_sectors_, &*unkept_sectors_})
    *counter += sector_count(request.sectors);
  return nullptr;
}

[[gnu::noinline]] void L1Cache::prefetch(Cycle now) {
  if (prefetches_->empty()) return;
  if (now < free_at_) return wake_from_tick(now, free_at_);
  CacheAccess access = prefetches_->front();
  const Line line = access.address / kLineBytes;
  const TagArray::Probe probe = tags_.probe(line);
  auto* entry = misses_.find(line);
  access.sectors &= ~probe.valid() & ~(entry != nullptr ? entry->pending() : 0);
  access.cycle = now;
  if (access.sectors != 0) {
    if ((entry == nullptr && misses_.full()) || !to_l2->can_push(now)) return;
    subject_ = tags_.announce(line, access);
    tags_.use(probe).tag.valid |= access.sectors;
    misses_.expect(entry, line, access.sectors);
    escort(to_l2->push(
        now, {.line = line, .sm = access.who.sm, .access = nullptr, .sectors = access.sectors}));
  }
  prefetches_->pop(access.sectors);
  if (!prefetches_->empty()) wake_from_tick(now, now + 1);
}

Counter* L1Cache::load(const LineRequest& request, Cycle now) {
  const TagArray::Probe probe = tags_.probe(request.line);
  auto* entry = misses_.find(request.line);
  const Sectors merged = entry != nullptr ? request.sectors & entry->pending() : 0;
  const Sectors missed = request.sectors & ~probe.valid() & ~merged;
  const Sectors awaited = merged | missed;
  if (awaited != 0) {
    if (entry == nullptr && misses_.full()) return &register_stalls_;
    if (entry != nullptr && entry->waiters() >= merges_per_miss_) return &merge_stalls_;
    if (missed != 0 && !to_l2->can_push(now)) return &interconnect_stalls_;
  }

  const Cycle start = reserve_banks(request, now);
  tags_.report_read(probe, missed, merged);
  tags_.use(probe, request.is_streaming()).tag.valid |= request.sectors;
  load_sectors_ += sector_count(request.sectors);
  hit_sectors_ += sector_count(request.sectors & ~awaited);
  if (awaited == 0) {
    note_hit(start);
    return nullptr;
  }

  merged_sectors_ += sector_count(merged);
  missed_sectors_ += sector_count(missed);
  misses_.wait(misses_.expect(entry, request.line, missed), awaited, request.access);
  ++request.access->sent;
  if (missed != 0) {
    LineRequest& fetch = to_l2->push(now, request, start - now);
    fetch.access = nullptr;
    fetch.sectors = missed;
    escort(fetch);
  }
  return nullptr;
}

Counter* L1Cache::pass_on(const LineRequest& request, Cycle now) {
  if (!to_l2->can_push(now)) return &interconnect_stalls_;
  const Cycle start = reserve_banks(request, now);
  LineRequest& sent = to_l2->push(now, request, start - now);
  if (request.kind == RequestKind::fence) {
    sent.epoch = stores_.add_fence(*request.access);
  } else if (!request.returns_data()) {
    sent.epoch = stores_.add_store();
    sent.access = nullptr;
    note_hit(start);
  }
  if (sent.access != nullptr) ++sent.access->sent;
  escort(sent);
  (request.writes() ? written_sectors_ : bypassed_sectors_) += sector_count(request.sectors);
  update_tags(request);
  return nullptr;
}

void L1Cache::update_tags(const LineRequest& request) {
  const TagArray::Probe probe = tags_.probe(request.line);
  if (request.kind != RequestKind::store || bypasses_l1(request)) {
    if (probe.tag != nullptr) probe.tag->valid &= ~request.sectors;
  } else if (write_allocates_ && request.overwritten != 0) {
    tags_.use(probe, request.is_streaming()).tag.valid |= request.overwritten;
  }
}

Cycle L1Cache::reserve_banks(const LineRequest& request, Cycle now) {
  const bool is_new_access = request.access != current_;
  if (is_new_access) report_hits(now);
  current_ = request.access;

  uint32_t words = request.words;
  if (bank_words_ != 1 || slots_ != 1) [[unlikely]] {
    words = whole_banks(words, bank_words_);
    if (slots_ != 1) return queue_at_banks(request, words, now);
  }
  if (is_new_access || now >= free_at_ || (words & busy_words_) != 0 ||
      busy_tags_ == tags_per_cycle_) {
    free_at_ = std::max(now, free_at_) + 1;
    busy_words_ = 0;
    busy_tags_ = 0;
  }
  busy_words_ |= words;
  ++busy_tags_;
  return free_at_ - 1;
}

[[gnu::noinline]] Cycle L1Cache::queue_at_banks(const LineRequest& request, uint32_t words,
                                                Cycle now) {
  const Cycle looked_up = std::max(now, look_ups_.free_at());
  look_ups_.take(looked_up, request.access->is_one_step ? tags_per_cycle_ : slots_);
  last_start_ = std::max(last_start_, looked_up);
  for (const unsigned word : SetBits(words)) {
    last_start_ = std::max(last_start_, bank_queues_.share(word, request.line, looked_up) - 1);
  }
  free_at_ = std::max(look_ups_.free_at(), bank_queues_.room_at(last_start_ + 1));
  return last_start_;
}

void L1Cache::note_hit(Cycle start) {
  ++unreported_hits_;
  last_hit_start_ = start;
}

void L1Cache::report_hits(Cycle now) {
  if (unreported_hits_ == 0) return;
  hits->push(now, {current_, unreported_hits_, DataSource::l1},
             result_delay(current_->message, last_hit_start_ - now + latency_));
  unreported_hits_ = 0;
}

}  // namespace heddle
