// Chooses which waiting request a DRAM channel serves next. A policy registers itself with
// Registry<DramScheduler>, and each channel has an instance of its own.
#pragma once

#include <span>

#include "modules/memory/dram/dram_banks.hpp"
#include "support/registry.hpp"

namespace heddle {

/// The reads that wait, or the writes, oldest first. It is never empty.
class DramQueueView {
 public:
  DramQueueView(std::span<const DramLocation> requests, const DramBanks& banks, MemoryClock now)
      : requests_(requests), banks_(banks), now_(now) {}

  size_t size() const { return requests_.size(); }
  const DramLocation& location(size_t index) const { return requests_[index]; }
  bool is_row_hit(size_t index) const { return banks_.is_open(requests_[index]); }
  /// Memory clocks until the request's bank can take it.
  MemoryClock wait(size_t index) const { return banks_.wait_for(requests_[index], now_); }

 private:
  std::span<const DramLocation> requests_;
  const DramBanks& banks_;
  MemoryClock now_;
};

class DramScheduler {
 public:
  virtual ~DramScheduler() = default;

  /// An index into the queue. If that request has to wait, the channel serves nothing, and asks
  /// again when the wait is over or another request has come.
  virtual size_t pick(const DramQueueView& queue) = 0;
};

}  // namespace heddle
