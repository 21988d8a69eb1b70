// One run as the user sees it: a device built from the options, with its observers, a progress
// line, messages as things go wrong, and at the end the summary, the record and the exit status.
// `heddle run` drives a session from a workload file, and the CUDA runtime from a program's calls.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/queue/work_queue.hpp"
#include "runtime/results/record/record.hpp"
#include "runtime/session/session_options.hpp"
#include "runtime/session/tracing.hpp"
#include "support/terminal.hpp"

namespace heddle {

/// What depends on who drives the session.
struct SessionHost {
  std::string target;  ///< The name of the workload or the program.
  unsigned address_bits = 64;
  bool program_owns_output = false;  ///< Puts the summary on standard error.
  /// Usually &catch_interrupts(). Once it is true, launches end early.
  const std::atomic<bool>* interrupt = nullptr;
  WorkQueue::Listener on_launch = {};  ///< Once one has ended, and been recorded.
  EarlyGpu* early_gpu = nullptr;
};

class Session {
 public:
  /// Throws an InputError for bad options, before anything runs.
  Session(SessionOptions options, SessionHost host);
  ~Session();

  Device& device() { return device_; }
  Record& record() { return record_; }

  /// Its launches are recorded as they end, and their faults and new findings printed.
  WorkQueue& queue() { return queue_; }

  /// How many of the host's next `wanted` launches are to be made. If --stop-after leaves one out,
  /// the record says so.
  uint64_t admit(uint64_t wanted);
  /// Whether --time-kernel and --time-launches choose the launch, which has its number.
  Timing choose_timing(const Launch& launch);
  /// Warns of each part of them that has chosen none.
  void note_unmatched_filters();
  /// Starts a launch of that queue. It is timed unless either `timing` or the options say
  /// functional.
  void launch(Ticket task, Launch launch, Timing timing = Timing::timed,
              WorkQueue::Listener at_end = {});

  /// Records a finding that no launch made, and prints it if it is new.
  void note(const LocatedFinding& located);
  /// Lets accesses just outside memory pass with a finding, as hardware lets them pass.
  void forgive_near_misses();

  /// For the n-th process of a program, before its first launch; see SessionOptions::numbered.
  void number_outputs(unsigned ordinal);
  /// For a forked process: what was recorded and traced so far is its parent's.
  void start_afresh();

  /// Writes the record and the summary, and returns the exit status. Call it once.
  int finish();

 private:
  DeviceOptions device_options();
  void add(const LaunchResult& result);
  void show_progress(const Progress& progress);
  Record empty_record() const;
  /// Made at first use, once the names of its files are settled.
  Tracing& tracing();

  const SessionOptions given_;
  SessionOptions options_ = given_;
  const SessionHost host_;
  LaunchFilter timed_ = given_.timed;
  uint64_t admitted_ = 0;
  Stopwatch clock_;
  StatusLine status_line_;
  std::vector<std::unique_ptr<Observer>> observers_;
  Device device_;
  WorkQueue queue_{device_, [this](const LaunchResult& result) { add(result); }};
  Record record_ = empty_record();
  std::unique_ptr<Tracing> tracing_;
};

}  // namespace heddle
