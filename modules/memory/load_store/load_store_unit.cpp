#include "modules/memory/load_store/load_store_unit.hpp"

#include <algorithm>
#include <utility>

#include "arch/program/widths.hpp"
#include "modules/messages/machine.hpp"

namespace heddle {
namespace {

const IntegerParameter kLanes{"load_store.lanes",
                              32,
                              {1, 64},
                              "lanes",
                              "Addresses, and 32-bit words of data, that an SM handles in a cycle"};
const IntegerParameter kSharedLatency{
    "latency.shared", 19, {1, 100000}, "cycles", "A shared-memory load without bank conflicts"};
const IntegerParameter kPassLatency{"shared_memory.pass_latency",
                                    2,
                                    {1, 1000},
                                    "cycles",
                                    "Latency that each further pass through the banks adds"};
const IntegerParameter kAtomicPassCycles{
    "shared_memory.atomic_cycles",
    2,
    {1, 1000},
    "cycles",
    "Time for which each pass of an atomic holds the banks, to read and then write"};

const Metric kSectorsPerRequest{
    "global_memory.sectors_per_request", "sectors",
    "Sectors of a warp-wide access: 4 if 32 lanes read consecutive words, 32 if they scatter",
    "global_memory.requests",
    [](const Statistics& s) { return s.ratio("global_memory.sectors", "global_memory.requests"); }};

/// Local memory lies above all data and code, with room for 512 KiB in each of 64 lanes.
constexpr Address kLocalBase = Address{1} << 57;
constexpr Address kLocalBytesPerWarp = Address{kMaxLanes} << 19;

RequestKind request_kind(AccessKind access) {
  switch (access) {
    case AccessKind::store:
      return RequestKind::store;
    case AccessKind::atomic:
      return RequestKind::atomic;
    case AccessKind::reduction:
      return RequestKind::reduction;
    default:
      return RequestKind::load;
  }
}

const Footprint& footprint_of(const InFlight& message) {
  static const Footprint kNothing{};
  const AccessKind access = message.operation->access;
  const bool only_orders = access == AccessKind::fence || access == AccessKind::async_commit ||
                           access == AccessKind::async_wait || access == AccessKind::async_arrive;
  return only_orders || message.footprint == nullptr ? kNothing : *message.footprint;
}

void tag_pieces(PieceTag piece, ArenaVector<LineRequest>& requests) {
  for (LineRequest& request : requests) {
    request.piece = std::exchange(piece, piece.next());
    // Even a plain load may have to reach L2, behind an earlier access of its SM.
    if (request.kind == RequestKind::load) request.cache = CacheOperator::cg;
  }
}

unsigned count_sectors(const ArenaVector<LineRequest>& requests, size_t from) {
  unsigned total = 0;
  for (size_t i = from; i < requests.size(); ++i) total += sector_count(requests[i].sectors);
  return total;
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(const sc_core::sc_module_name& module_name, const Site& site,
                             unsigned sm, PendingAccesses& pending)
    : Unit(module_name, site, Stage::execute),
      pending_(pending),
      banks_(config()),
      sm_(sm),
      warp_width_(config()[kWarpWidth]),
      schedulers_(config()[kSchedulersPerSm]),
      warps_per_scheduler_(warps_per_scheduler(config())),
      bytes_per_cycle_(config()[kLanes] * sizeof(Word)),
      address_cycles_(ceil_div(warp_width_, config()[kLanes])),
      phase_cycles_(ceil_div(std::min(banks_.row_bytes(), warp_width_ * unsigned{sizeof(Word)}),
                             bytes_per_cycle_)),
      shared_latency_(config()[kSharedLatency]),
      pass_latency_(config()[kPassLatency]),
      atomic_pass_cycles_(config()[kAtomicPassCycles]) {}

[[gnu::flatten]] void LoadStoreUnit::tick(Cycle now) {
  if (has_unsent_ && !send_requests(now)) return;
  if (now >= free_at_) {
    const unsigned scheduler = accesses.next_ready(now, next_scheduler_);
    if (scheduler == accesses.count()) return;
    next_scheduler_ = scheduler + 1;
    accept(accesses[scheduler].pop(now), now);
    busy_cycles_ += free_at_ - now;
    if (has_unsent_ && !send_requests(now)) return;
  }
  if (accesses.next_ready(now, 0) != accesses.count()) wake_from_tick(now, free_at_);
}

bool LoadStoreUnit::Outbox::drain(const Output<LineRequest>& link, Cycle now) {
  for (; sent < requests.size(); ++sent) {
    if (!link->can_push(now)) return false;
    link->push(now, requests[sent]);
  }
  requests.clear();
  sent = 0;
  return true;
}

bool LoadStoreUnit::send_requests(Cycle now) {
  const bool data_sent = data_.drain(data_requests, now);
  const bool constants_sent = constants_.drain(constant_requests, now);
  has_unsent_ = !data_sent || !constants_sent;
  stalls_.charge(has_unsent_ ? &cache_stalls_ : nullptr, now);
  return !has_unsent_;
}

void LoadStoreUnit::accept(InFlight message, Cycle now) {
  const Footprint& footprint = footprint_of(message);
  const bool reaches_data = (footprint.global | footprint.local).any();
  const bool reaches_constants = (footprint.constant | footprint.param).any();
  stay_busy(now, address_cycles_ * message.operation->cost);
  message.source = DataSource::shared;

  if (footprint.shared.any() && !reaches_data && !reaches_constants) {
    const Cycle delay = result_delay(message, access_shared(message, now));
    shared_results[message.scheduler].push(now, message, delay);
    return;
  }

  PendingAccess& access = pending_.take();
  access = {.message = message, .accepted = now};
  if (reaches_data) request_data(message, access, now);
  if (reaches_constants) request_constants(footprint, access);
  if (message.operation->access == AccessKind::fence &&
      message.operation->cache != CacheOperator::normal) {
    const PieceTag piece =
        message.footprint != nullptr ? message.footprint->first_piece : PieceTag();
    data_.requests.push_back(
        {.sm = sm_, .access = &access, .piece = piece, .kind = RequestKind::fence});
  }
  access.parts = data_.requests.size() + constants_.requests.size();
  has_unsent_ = access.parts != 0;

  if (footprint.shared.any()) {
    ++access.parts;
    shared_parts->push(now, {&access, 1, DataSource::shared},
                       result_delay(message, access_shared(message, now)));
  } else if (access.parts == 0) {
    ++access.parts;
    empty_accesses->push(now, {&access, 1, DataSource::l1});
  }
}

Cycle LoadStoreUnit::access_shared(const InFlight& message, Cycle now) {
  const Operation& operation = *message.operation;
  const bool is_atomic = operation.is_atomic();
  const SharedBanks::Cost cost = banks_.cost(*message.footprint, is_atomic);
  const Cycle passes = cost.passes * operation.cost;
  ++shared_accesses_;
  bank_conflicts_ += (cost.passes - cost.phases) * operation.cost;

  const Cycle pass_cycles = is_atomic ? atomic_pass_cycles_ : 1;
  stay_busy(now, std::max(passes * pass_cycles, cost.phases * phase_cycles_));
  return shared_latency_ + (passes - 1) * std::max(pass_latency_, pass_cycles) +
         (is_atomic ? atomic_pass_cycles_ : 0);
}

void LoadStoreUnit::request_data(const InFlight& message, PendingAccess& access, Cycle now) {
  const Footprint& footprint = *message.footprint;
  const LineRequest model{.sm = sm_,
                          .access = &access,
                          .kind = request_kind(message.operation->access),
                          .cache = message.operation->cache};
  ArenaVector<LineRequest>& requests = data_.requests;
  if (footprint.global.any()) {
    coalesce(footprint, footprint.global, model, requests);
    if (footprint.first_piece) tag_pieces(footprint.first_piece, requests);
    ++global_requests_;
    global_lines_ += requests.size();
    global_sectors_ += count_sectors(requests, 0);
    access.is_global_load = message.operation->access == AccessKind::load;
  }
  if (footprint.local.any()) {
    const size_t first = requests.size();
    coalesce_local(footprint, local_window(message), model, requests);
    ++local_requests_;
    local_sectors_ += count_sectors(requests, first);
  }
  const unsigned bytes = (footprint.global | footprint.local).count() * footprint.bytes;
  if (bytes > bytes_per_cycle_) stay_busy(now, ceil_div(bytes, bytes_per_cycle_));
}

void LoadStoreUnit::request_constants(const Footprint& footprint, PendingAccess& access) {
  ++constant_accesses_;
  LineRequest model{.sm = sm_, .access = &access};
  if (footprint.constant.any()) {
    coalesce_constants(footprint, footprint.constant, model, constants_.requests);
  }
  if (footprint.param.any()) {
    model.kind = RequestKind::parameter;
    coalesce_constants(footprint, footprint.param, model, constants_.requests);
  }
}

LocalWindow LoadStoreUnit::local_window(const InFlight& message) const {
  const uint64_t slot =
      (uint64_t{sm_} * schedulers_ + message.scheduler) * warps_per_scheduler_ + message.warp;
  return {kLocalBase + slot * kLocalBytesPerWarp, warp_width_};
}

}  // namespace heddle
