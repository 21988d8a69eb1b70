#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <heddle/error.hpp>
#include <map>
#include <numeric>
#include <set>

#include "apps/sweep/backend.hpp"
#include "apps/sweep/progress.hpp"
#include "apps/sweep/slurm_log.hpp"
#include "apps/sweep/slurm_loss.hpp"
#include "apps/sweep/slurm_submitter.hpp"
#include "apps/sweep/store/fingerprint.hpp"
#include "support/host_threads.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

/// Tasks that may end on a run with nothing done, before it is given up.
constexpr int kMostTries = 3;

using Arrays = std::vector<TaskArray>;
using KeySet = std::set<std::string>;

KeySet keys_of(const Arrays& arrays) {
  KeySet keys;
  for (const TaskArray& array : arrays) {
    for (const TaskArray::Keys& task : array.tasks()) keys.insert(task.begin(), task.end());
  }
  return keys;
}

/// "2 arrays: job 17, job 18 on north".
std::string describe(const Arrays& arrays) {
  std::vector<std::string> names;
  for (const TaskArray& array : arrays) {
    const auto& [number, cluster] = array.id();
    names.push_back("job " + number + (cluster.empty() ? "" : " on " + cluster));
  }
  return fmt::format("{}: {}", format_count(arrays.size(), "array"), join(names, ", "));
}

/// Of this task. A cluster need not confine a task to the cores that it has granted.
unsigned granted_cores() {
  const char* granted = std::getenv("SLURM_CPUS_ON_NODE");
  const uint64_t cores = parse_unsigned(granted != nullptr ? granted : "").value_or(1);
  return std::min<uint64_t>(cores, usable_cores());
}

/// What Slurm's queue holds at one moment. Each cluster is asked once.
class Survey {
 public:
  std::vector<TaskState> tasks_of(const TaskArray& array) {
    const auto [queue, is_new] = queues_.try_emplace(array.id().cluster);
    if (is_new) queue->second = Slurm::queue(array.id().cluster);
    std::vector<TaskState> tasks = queue->second;
    std::erase_if(tasks, [&](const TaskState& task) { return task.array != array.id(); });
    return tasks;
  }

  bool is_at_work(const TaskArray& array) {
    return !std::ranges::all_of(tasks_of(array), &TaskState::has_ended);
  }

  /// The state in which each task ended, or "". The queue forgets it after some minutes.
  std::vector<std::string> last_states(const TaskArray& array) {
    std::vector<TaskState> known = tasks_of(array);
    if (known.size() < array.tasks().size() && !array.id().number.empty()) {
      const std::vector<TaskState> history = Slurm::history(array.id());
      known.insert(known.begin(), history.begin(), history.end());
    }
    const auto rest = std::ranges::find_if(known, [](const auto& task) { return !task.index; });
    std::vector<std::string> states(array.tasks().size(), rest == known.end() ? "" : rest->state);
    for (const TaskState& task : known) {
      if (task.index && *task.index < states.size()) states[*task.index] = task.state;
    }
    return states;
  }

 private:
  std::map<std::string, std::vector<TaskState>> queues_;
};

/// Rounds of submitting what is missing, and following it to its end.
class Campaign {
 public:
  Campaign(const JobList& jobs, const Store& store, const SlurmRequest& request)
      : jobs_(jobs), store_(store), submitter_(jobs, store, request), missing_(jobs.keys.size()) {
    std::iota(missing_.begin(), missing_.end(), 0);
  }

  void run(bool detach) {
    try {
      while (!missing_.empty()) {
        start_round();
        if (own_.empty() && others_.empty()) {
          if (!missing_.empty()) submitter_.wait_for_room();
        } else if (detach) {
          return;
        } else {
          end_round(follow());
        }
      }
    } catch (const Interrupted&) {
      for (const TaskArray& array : own_) Slurm::cancel(array.id());
    }
  }

 private:
  void start_round() {
    if (catch_interrupts()) throw Interrupted{};
    const Store::Lock lock(store_);
    take_up_open_arrays();
    const std::vector<size_t> waiting = unsubmitted();
    if (waiting.empty()) return;
    for (const size_t job : waiting) store_.forget(jobs_.keys[job]);
    submitter_.submit(waiting, own_);
    const size_t submitted = keys_of(own_).size();
    if (submitted != 0) {
      print_message("slurm", fmt::format("submitted {} in {}", format_count(submitted, "run"),
                                         describe(own_)));
    }
    if (submitted < waiting.size()) {
      print_message("slurm", fmt::format("the queue has no room yet for {}",
                                         format_count(waiting.size() - submitted, "run")));
    }
  }

  /// Those of earlier commands, or of another that runs now.
  void take_up_open_arrays() {
    Arrays open = TaskArray::open_in(store_);
    for (TaskArray& array : open) {
      if (array.id().number.empty()) identify(array);
    }
    Survey survey;
    for (const TaskArray& array : open) {
      // They may have had less time or memory, so their losses count against no run.
      if (!survey.is_at_work(array)) conclude(array, survey);
    }
    note_finished();
    for (const TaskArray& array : open) {
      const KeySet keys = keys_of({array});
      const auto is_held = [&](size_t job) { return keys.contains(jobs_.keys[job]); };
      if (survey.is_at_work(array) && std::ranges::any_of(missing_, is_held))
        others_.push_back(array);
    }
    if (!others_.empty())
      print_message("slurm", "already working on this folder: " + describe(others_));
  }

  std::vector<size_t> unsubmitted() const {
    const KeySet held = keys_of(others_);
    const TaskArray::Keys listed = read_suspects(store_);
    const KeySet suspects(listed.begin(), listed.end());
    std::vector<size_t> jobs = missing_;
    std::erase_if(jobs, [&](size_t job) { return held.contains(jobs_.keys[job]); });
    std::ranges::stable_partition(jobs,
                                  [&](size_t job) { return !suspects.contains(jobs_.keys[job]); });
    return jobs;
  }

  /// Returns the queue as it is when the round's tasks have ended.
  Survey follow() {
    ProgressBar progress(jobs_.keys.size());
    for (Backoff backoff;; backoff.pause()) {
      Survey survey;
      const auto is_at_work = [&](const TaskArray& array) { return survey.is_at_work(array); };
      if (std::ranges::none_of(own_, is_at_work) && std::ranges::none_of(others_, is_at_work))
        return survey;
      for (const TaskArray& array : own_) tell_of_obstacles(survey.tasks_of(array));
      if (progress.due()) note_finished();
      progress.update(jobs_.keys.size() - missing_.size(), failed_);
    }
  }

  /// Slurm accepts a job that asks for more than a limit allows, and then never starts it.
  void tell_of_obstacles(const std::vector<TaskState>& tasks) {
    for (const TaskState& task : tasks) {
      const auto says = [&](const char* part) {
        return task.reason.find(part) != task.reason.npos;
      };
      const bool is_stuck = says("Partition") || says("PerJob") || says("Held") || says("Never");
      if (task.state == "PENDING" && is_stuck && obstacles_.insert(task.reason).second)
        print_message("slurm",
                      fmt::format("job {} cannot start: {}", task.array.number, task.reason));
    }
  }

  void end_round(Survey survey) {
    const Store::Lock lock(store_);
    KeySet given_up;
    for (const TaskArray& array : own_) {
      for (const Loss& loss : conclude(array, survey)) {
        if (!is_last_try(loss)) continue;
        store_.commit(loss.key, {"lost", loss.cause});
        given_up.insert(loss.key);
      }
    }
    failed_ +=
        std::erase_if(missing_, [&](size_t job) { return given_up.contains(jobs_.keys[job]); });
    own_.clear();
    others_.clear();
  }

  bool is_last_try(const Loss& loss) {
    if (loss.outlook == Loss::Outlook::doubtful) return ++tries_[loss.key] == kMostTries;
    return loss.outlook == Loss::Outlook::hopeless;
  }

  std::vector<Loss> conclude(const TaskArray& array, Survey& survey) const {
    const std::vector<std::string> states = survey.last_states(array);
    std::vector<Loss> losses;
    TaskArray::Keys suspects;
    for (size_t task = 0; task < states.size(); ++task) {
      for (const Loss& loss : examine_task(array, task, states[task], store_)) {
        losses.push_back(loss);
        if (!loss.was_killed) continue;
        store_.commit(loss.key, {"lost", loss.cause});
        suspects.push_back(loss.key);
      }
    }
    if (!suspects.empty()) add_suspects(store_, suspects);
    array.close();
    if (!losses.empty()) {
      print_message("slurm", fmt::format("{} did not finish; of the first, {}",
                                         format_count(losses.size(), "run"), losses[0].cause));
    }
    return losses;
  }

  void note_finished() {
    std::erase_if(missing_, [&](size_t job) {
      const std::optional<Outcome> outcome = store_.find(jobs_.keys[job]);
      failed_ += is_result(outcome) && !outcome->ok() ? 1 : 0;
      return is_result(outcome);
    });
  }

  const JobList& jobs_;
  const Store& store_;
  Submitter submitter_;
  std::vector<size_t> missing_;
  size_t failed_ = 0;
  std::map<std::string, int> tries_;
  std::set<std::string> obstacles_;

  // Of the present round.
  Arrays own_;
  Arrays others_;
};

}  // namespace

void run_on_slurm(const JobList& jobs, const Store& store, const SlurmRequest& request) {
  if (!jobs.keys.empty()) Campaign(jobs, store, request).run(request.detach);
}

void note_killed_tasks(const Store& store) {
  const Store::Lock lock(store);
  for (const TaskArray& array : TaskArray::open_in(store)) {
    for (size_t task = 0; task < array.tasks().size(); ++task) {
      for (const Loss& loss : examine_task(array, task, "", store)) {
        if (loss.was_killed) store.commit(loss.key, {"lost", loss.cause});
      }
    }
  }
}

void run_slurm_task(const std::string& directory, const std::string& build,
                    const std::string& file) {
  if (build != build_hash())
    throw InputError("this is not the build of Heddle that submitted the task");
  const Store store(directory);
  const std::vector<Job> jobs = read_jobs(file);
  JobList list{{}, [&](size_t index) {
                 log_start(jobs[index].key);
                 return jobs[index];
               }};
  for (const Job& job : jobs) {
    list.keys.push_back(job.key);
    // Slurm may have killed this task before, and requeued it.
    if (const auto outcome = store.find(job.key); outcome && !is_result(outcome))
      store.forget(job.key);
  }
  run_locally(list, store, 1, granted_cores());
}

}  // namespace heddle::sweep
