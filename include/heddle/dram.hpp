// dram.scheduler: which waiting request a DRAM channel serves next.
#pragma once

#include <heddle/policy.hpp>
#include <span>

namespace heddle {

class DramBanks;

/// Time, in periods of the DRAM's clock.
using MemoryClock = uint64_t;

struct DramLocation {
  uint32_t bank = 0;
  uint64_t row = 0;
};

struct DramOrigin {
  CacheAccess access;  ///< That missed in L2, with the cycle in which it left its L1.
  MemoryClock arrival = 0;
};

/// The reads that wait, or the writes, oldest first. It is never empty.
class DramQueueView {
 public:
  DramQueueView(std::span<const DramLocation> requests, const DramBanks& banks, MemoryClock now,
                std::span<const DramOrigin> origins = {});

  size_t size() const { return requests_.size(); }
  MemoryClock now() const { return now_; }
  const DramLocation& location(size_t index) const { return requests_[index]; }
  bool is_row_hit(size_t index) const {
    return open_rows_[requests_[index].bank] == requests_[index].row;
  }
  /// Memory clocks until the request's bank can take it.
  MemoryClock wait(size_t index) const;
  const DramOrigin& origin(size_t index) const;

 private:
  std::span<const DramLocation> requests_;
  std::span<const DramOrigin> origins_;
  std::span<const uint64_t> open_rows_;
  const DramBanks& banks_;
  MemoryClock now_;
};

/// Each channel has an instance of its own.
class DramScheduler : public Policy {
 public:
  /// An index into the queue. If that request has to wait, the channel serves nothing, and asks
  /// again when the wait is over or another request has come.
  virtual size_t pick(const DramQueueView& queue) = 0;

  /// A policy that never calls origin() can say so, and the run is then quicker.
  virtual bool is_blind() const { return false; }
};

}  // namespace heddle
