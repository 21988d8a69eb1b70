// Host threads that help their owner with one short job after another.
//
// The owner always works too, and waits only for helpers that have joined in. So a helper that gets
// no core holds nobody up, and where helpers keep losing their cores in mid-job they are rested.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "support/host_threads.hpp"

namespace heddle {

class Team {
 public:
  /// It is given its thread's number, which is 0 for the owner.
  using Job = std::function<void(unsigned)>;

  /// No thread starts before the first job.
  explicit Team(HostThreads threads) : threads_(threads) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Whether to share a job at present. `is_large` says that it would pay on idle cores.
  bool should_share(bool is_large);
  /// With the owner. It holds once should_share() has been true.
  unsigned size() const { return threads_.count; }

  /// Calls `job` here, and on each helper that is in time. A call must take tasks until none is
  /// left, and must not throw.
  void run(const Job& job);

 private:
  using Clock = std::chrono::steady_clock;

  void start_helpers();
  void help(unsigned number);
  void review(Clock::duration worked, Clock::duration waited);

  HostThreads threads_;
  bool has_counted_cores_ = false;
  const Job* job_ = nullptr;  ///< Null tells the helpers to leave.
  std::vector<std::jthread> helpers_;

  alignas(64) std::atomic<uint32_t> round_{0};  ///< Odd while helpers may join a job.
  alignas(64) std::atomic<uint32_t> busy_{0};   ///< Helpers that are in a job, or about to look.

  // Since the last review.
  Clock::duration worked_{};
  Clock::duration waited_{};
  Clock::duration rest_{};
  Clock::time_point rests_until_;
};

}  // namespace heddle
