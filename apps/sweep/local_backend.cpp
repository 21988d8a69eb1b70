#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <heddle/error.hpp>
#include <list>
#include <set>
#include <utility>

#include "apps/host/process.hpp"
#include "apps/host/threads.hpp"
#include "apps/sweep/attempt.hpp"
#include "apps/sweep/backend.hpp"
#include "apps/sweep/core_budget.hpp"
#include "apps/sweep/inputs/usage.hpp"
#include "apps/sweep/progress.hpp"
#include "apps/sweep/store/fingerprint.hpp"

namespace heddle::sweep {
namespace {

constexpr double kTimeoutResolution = 0.05;

bool has_plugins(const Job& job) {
  return std::ranges::any_of(job.words,
                             [](const auto& word) { return word.starts_with("--plugin="); });
}

class Pool {
 public:
  Pool(const JobList& jobs, const Store& store, size_t at_once, unsigned cores)
      : jobs_(jobs), store_(store), at_once_(at_once), cores_(cores) {}

  void run() {
    const std::atomic<bool>& interrupted = catch_interrupts();
    ProgressBar progress(jobs_.keys.size());
    while (!interrupted) {
      start_more();
      if (running_.empty()) return;
      progress.update(next_ - running_.size() - again_.size(), failed_);
      host::wait_for_children(kTimeoutResolution);
      for (auto slot = running_.begin(); slot != running_.end();) {
        const bool has_ended = slot->attempt.poll();
        if (interrupted) return;
        if (has_ended) finish(*slot);
        slot = has_ended ? running_.erase(slot) : std::next(slot);
      }
    }
  }

 private:
  struct Slot {
    Slot(Job job, unsigned threads, const Store& store) : attempt(std::move(job), threads, store) {}

    Attempt attempt;
    std::set<std::string> written_by_others;  ///< By runs that have ended since this one began.
  };

  void start_more() {
    for (; running_.size() < at_once_ && !again_.empty(); again_.pop_front()) start(again_.front());
    for (; running_.size() < at_once_ && next_ < jobs_.keys.size(); ++next_) {
      // Another sweep into this folder may have got there first.
      if (!store_.find(jobs_.keys[next_])) start(jobs_.make(next_));
    }
  }

  /// The job still counts as waiting.
  void start(const Job& job) {
    const size_t waiting = again_.size() + jobs_.keys.size() - next_;
    const size_t starting = std::min(waiting, at_once_ - running_.size());
    const unsigned threads = cores_.take(starting, host::default_threads(has_plugins(job)));
    running_.emplace_back(job, threads, store_);
  }

  void finish(Slot& slot) {
    cores_.give_back(slot.attempt.threads());
    // A run that began after a rebuild was not of the build in its key.
    if (hash_files(build_files()) != build_hash())
      throw InputError("Heddle was rebuilt during the sweep; start the sweep again");
    const Usage usage = slot.attempt.usage();
    const std::set<std::string> written = usage.written();
    for (Slot& other : running_) {
      if (&other != &slot) other.written_by_others.insert(written.begin(), written.end());
    }
    if (const std::string file = clash(slot, usage); !file.empty()) return repeat_alone(slot, file);
    const Outcome outcome = slot.attempt.conclude(usage);
    store_.commit(slot.attempt.job().key, outcome);
    failed_ += outcome.ok() ? 0 : 1;
  }

  /// A file that the run read while another run wrote it, or "".
  std::string clash(Slot& slot, const Usage& usage) const {
    // Only a file that has changed can be one, and that spares most runs the look at the others.
    if (usage.first_read(usage.written()).empty() && usage.disturbed_file().empty()) return "";
    for (const Slot& other : running_) {
      if (&other != &slot) slot.written_by_others.merge(other.attempt.usage().written());
    }
    return usage.first_read(slot.written_by_others);
  }

  void repeat_alone(const Slot& slot, const std::string& file) {
    if (std::exchange(at_once_, 1) != 1) {
      print_message("warning", fmt::format("runs overwrite each other's '{}', so they now take "
                                           "turns; give each its own file to run them in parallel",
                                           file));
    }
    store_.discard(slot.attempt.job().key);
    again_.push_back(slot.attempt.job());
  }

  const JobList& jobs_;
  const Store& store_;
  size_t at_once_;
  CoreBudget cores_;
  std::list<Slot> running_;
  std::deque<Job> again_;
  size_t next_ = 0;
  size_t failed_ = 0;
};

}  // namespace

void run_locally(const JobList& jobs, const Store& store, size_t at_once, unsigned cores) {
  Pool(jobs, store, at_once, cores).run();
}

}  // namespace heddle::sweep
