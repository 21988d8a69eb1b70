// Every launch of a run, packed into a spool so that the run's memory does not grow with them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/energy/energy.hpp"
#include "runtime/instruction_profile.hpp"
#include "runtime/launch_result.hpp"
#include "runtime/results/record/verdict.hpp"
#include "support/spool.hpp"

namespace heddle {

/// The part of a launch's entry that has a fixed size.
struct LaunchFacts {
  uint64_t stream = 0;
  Cycle start_cycle = 0;
  Cycle end_cycle = 0;
  Dim3 grid;
  Dim3 block;
  Occupancy occupancy;
  bool timed = false;
  Status status = Status::ok;
};

/// What stays of a LaunchResult once the rest has gone into the sums of a run.
struct RecordedLaunch : LaunchFacts {
  std::shared_ptr<const Program> program;
  Statistics statistics;
  std::vector<BranchProfile> branches;
  Energy energy;  ///< Empty unless it was timed.
};

class LaunchLog {
 public:
  using Visit = std::function<void(const RecordedLaunch&)>;

  /// No launch has a number below `first_number`.
  explicit LaunchLog(uint64_t first_number = 0) : first_(first_number), end_(first_number) {}

  /// For a run with no output that lists its launches. Call it before the first.
  void only_count() { keeps_entries_ = false; }
  void add(const LaunchResult& launch, const Energy& energy);

  uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// One more than the highest number so far.
  uint64_t end_number() const { return end_; }

  /// By number, whatever the order in which they ended. Each has every counter and bin of `total`.
  void for_each(const Statistics& total, const Visit& visit) const;

 private:
  struct Place {
    uint64_t offset = 0;
    uint64_t bytes = 0;  ///< 0 if no launch has ended with this number.
  };

  std::string pack(const LaunchResult& launch, const Energy& energy);
  RecordedLaunch unpack(std::string_view bytes, const Statistics& total) const;
  Place place_of(uint64_t number) const;

  uint64_t first_;
  uint64_t end_;
  uint64_t size_ = 0;
  bool keeps_entries_ = true;
  Spool entries_;  ///< In the order of their ends.
  Spool places_;   ///< A Place for each number.

  // What entries refer to by an index.
  std::vector<std::shared_ptr<const Program>> programs_;
  std::map<const Program*, uint64_t> program_indices_;
  std::unordered_map<std::string_view, uint64_t> counter_indices_;
  Energy units_;  ///< Any timed launch's, for the names in it.
};

}  // namespace heddle
