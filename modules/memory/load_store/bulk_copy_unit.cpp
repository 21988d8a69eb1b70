#include "modules/memory/load_store/bulk_copy_unit.hpp"

#include <algorithm>

#include "modules/memory/load_store/coalescer.hpp"

namespace heddle {
namespace {

// The sources of the defaults are in configs/h100.yaml.
const IntegerParameter kSetupCycles{
    "bulk_copy.setup_cycles",
    16,
    {0, 100000},
    "cycles",
    "For which each bulk copy holds the unit before its first line"};
const IntegerParameter kLatency{
    "bulk_copy.latency",
    20,
    {1, 100000},
    "cycles",
    "How much longer a bulk copy of one line takes than a load of it "
    "that bypasses L1, setup included; so at least a cycle more than the setup"};
const RealParameter kBytesPerCycle{
    "bulk_copy.bytes_per_cycle", 128, {1, 128}, "bytes", "That an SM's bulk copies can ask for"};
const IntegerParameter kBulkQueue{"bulk_copy.queue",
                                  256,
                                  {1, 65536},
                                  "lines",
                                  "Lines that an SM's unit for bulk copies can hold"};

constexpr Cycle kLinkLatency = 1;

}  // namespace

BulkCopyUnit::BulkCopyUnit(const sc_core::sc_module_name& module_name, const Site& site,
                           unsigned sm)
    : Unit(module_name, site, Stage::cache),
      sm_(sm),
      setup_cycles_(config()[kSetupCycles]),
      latency_(std::max(config()[kLatency], setup_cycles_ + kLinkLatency)),
      bytes_per_cycle_(config()[kBytesPerCycle]) {}

LinkTiming BulkCopyUnit::request_link(const Config& config) {
  return {.latency = kLinkLatency, .capacity = static_cast<uint32_t>(config[kBulkQueue])};
}

void BulkCopyUnit::tick(Cycle now) {
  bool is_full = false;
  while (!is_full && (sent_ < lines_.size() || copies->ready(now))) {
    if (now < throttle_.free_at()) {
      wake_from_tick(now, throttle_.free_at());
      break;
    }
    if (sent_ == lines_.size()) {
      start(copies->pop(now), now);
    } else {
      is_full = !send_line(now);
    }
  }
  stalls_.charge(is_full ? &queue_stalls_ : nullptr, now);
}

void BulkCopyUnit::start(const ErrandPart& copy, Cycle now) {
  const Errand& errand = *copy.errand;
  const InFlight& message = copy.access->message;
  const RequestKind kind = message.operation->writes_at_once ? RequestKind::reduction
                           : errand.writes_global            ? RequestKind::store
                                                             : RequestKind::load;
  lines_.clear();
  sent_ = 0;
  coalesce_ranges(errand.global,
                  {.sm = sm_, .access = copy.access, .kind = kind, .cache = CacheOperator::cg},
                  lines_);
  copy.access->parts += lines_.size();
  throttle_.take(now, static_cast<double>(setup_cycles_ * errand.bulk_copies));
  completions->push(now, {copy.access, 1, DataSource::l1},
                    throttle_.free_at() - now + latency_ - setup_cycles_);
  bill(message.account);
  copies_ += errand.bulk_copies;
}

bool BulkCopyUnit::send_line(Cycle now) {
  if (!requests->can_push(now)) return false;
  const LineRequest& line = lines_[sent_++];
  const unsigned sectors = sector_count(line.sectors);
  requests->push(now, line, latency_ - setup_cycles_ - kLinkLatency);
  throttle_.take(now, std::max(sectors * kSectorBytes / bytes_per_cycle_, 1.0));
  ++lines_sent_;
  sectors_ += sectors;
  return true;
}

}  // namespace heddle
