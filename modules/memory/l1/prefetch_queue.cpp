#include "modules/memory/l1/prefetch_queue.hpp"

#include <utility>

#include "modules/memory/messages/line_request.hpp"

namespace heddle {
namespace {

const IntegerParameter kCapacity{"l1.prefetch_queue",
                                 32,
                                 {1, 4096},
                                 "lines",
                                 "Prefetches that can wait for an idle cycle of L1"};

const Metric kAccuracy{"l1.prefetch.accuracy", "fraction",
                       "Of the prefetched sectors, those that a load then used",
                       "l1.prefetch.issued_sectors", [](const Statistics& s) {
                         return s.ratio("l1.prefetch.useful_sectors", "l1.prefetch.issued_sectors");
                       }};
const Metric kCoverage{
    "l1.prefetch.coverage", "fraction",
    "Of the sectors that loads needed from L2, those that a prefetch had asked for",
    "l1.prefetch.issued_sectors", [](const Statistics& s) {
      const uint64_t useful = s["l1.prefetch.useful_sectors"];
      const uint64_t needed = useful + s["l1.missed_sectors"];
      return needed == 0 ? 0 : static_cast<double>(useful) / needed;
    }};

/// No memory lies above this, and a line's number has no more bits.
constexpr Address kAddressLimit = Address{1} << 58;

}  // namespace

PrefetchQueue::PrefetchQueue(std::unique_ptr<Prefetcher> prefetcher, PolicyHost& sm,
                             CounterSet& counters)
    : prefetcher_(std::move(prefetcher)),
      capacity_(sm.config()[kCapacity]),
      issued_(counters, "l1.prefetch.issued_sectors", "sectors",
              "Sectors that prefetches read from L2"),
      useful_(counters, "l1.prefetch.useful_sectors", "sectors",
              "Those that a load used before they were evicted"),
      late_(counters, "l1.prefetch.late_sectors", "sectors",
            "Of the useful ones, those that were still on their way"),
      dropped_(counters, "l1.prefetch.dropped", "lines",
               "Requests that were lost from the queue, or named no memory") {
  sm.subscribe<event::Hit>([this](const event::Hit& hit) { observe(hit.access, 0, 0); });
  sm.subscribe<event::Miss>(
      [this](const event::Miss& miss) { observe(miss.access, miss.fetched, miss.merged); });
  sm.subscribe<event::Eviction>(
      [this](const event::Eviction& eviction) { unused_.erase(eviction.owner.line()); });
  sm.subscribe<event::Invalidation>(
      [this](const event::Invalidation& /*all*/) { unused_.clear(); });
}

void PrefetchQueue::observe(const CacheAccess& load, Sectors fetched, Sectors merged) {
  Sectors used = 0;
  if (const auto line = unused_.find(load.line()); line != unused_.end()) {
    used = line->second & load.sectors & ~fetched;
    line->second &= ~load.sectors;
  }
  useful_ += sector_count(used);
  late_ += sector_count(used & merged);

  using enum Prefetcher::Found;
  wanted_.clear();
  prefetcher_->observe(load, fetched != 0 ? miss : used != 0 ? prefetched : hit, wanted_);
  for (const Prefetcher::Request request : wanted_) push(load, request);
}

void PrefetchQueue::push(const CacheAccess& load, Prefetcher::Request request) {
  if (request.address >= kAddressLimit) return ++dropped_;
  if (waiting_.size() == capacity_) {
    waiting_.pop_front();
    ++dropped_;
  }
  waiting_.push_back({.who = load.who,
                      .address = request.address,
                      .sectors = static_cast<Sectors>(request.sectors & kWholeLine),
                      .kind = CacheAccess::Kind::prefetch});
}

void PrefetchQueue::pop(Sectors fetched) {
  if (fetched != 0) unused_[front().line()] |= fetched;
  issued_ += sector_count(fetched);
  waiting_.pop_front();
}

void PrefetchQueue::drop_all() {
  dropped_ += waiting_.size();
  waiting_.clear();
  unused_.clear();
}

}  // namespace heddle
