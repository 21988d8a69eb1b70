#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "apps/sweep/backend.hpp"
#include "apps/sweep/fingerprint.hpp"
#include "apps/sweep/process.hpp"
#include "apps/sweep/progress.hpp"
#include "apps/sweep/slurm.hpp"
#include "support/bits.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

namespace fs = std::filesystem;

/// Well under the 10,000 jobs that a cluster accepts by default.
constexpr size_t kUsualMostTasks = 1000;
/// Keeps a task's file within the limit on YAML.
constexpr size_t kMostJobsPerTask = 2000;
/// Rounds in a row that may end with nothing new before the rest is given up.
constexpr int kFruitlessRounds = 3;

/// Paths reach the script as arguments, so no text of the user's is ever read by a shell.
constexpr std::string_view kScript = R"(#!/bin/sh
exec "$@" "$SLURM_ARRAY_TASK_ID.yaml" >"$SLURM_ARRAY_TASK_ID.log" 2>&1
)";

class Campaign {
 public:
  Campaign(const JobList& jobs, const Store& store, const SlurmRequest& request)
      : jobs_(jobs),
        store_(store),
        request_(request),
        slurm_("heddle-" + hash_texts({store.directory()}).substr(0, 12)),
        missing_(jobs.keys.size()) {
    std::iota(missing_.begin(), missing_.end(), 0);
  }

  void run() {
    array_limit_ = Slurm::array_limit();
    for (int fruitless = 0; !missing_.empty() && fruitless < kFruitlessRounds;) {
      const size_t before = missing_.size();
      const bool submitted = submit_unless_busy();
      if (request_.detach) return;
      follow();
      if (interrupted_) {
        if (submitted) slurm_.cancel();
        return;
      }
      if (submitted) fruitless = missing_.size() == before ? fruitless + 1 : 0;
    }
    for (const size_t job : missing_) {
      store_.commit(jobs_.keys[job],
                    {"lost", "its Slurm tasks kept ending without a result; see slurm/"});
    }
  }

 private:
  bool submit_unless_busy() {
    const Store::Lock lock(store_);
    if (slurm_.busy()) {
      print_message("slurm", fmt::format("jobs named {} are already working on this folder",
                                         slurm_.job_name()));
      return false;
    }
    const size_t chosen = request_.settings.points_per_task;
    const size_t per_task = std::min(
        chosen != 0 ? chosen : ceil_div(missing_.size(), kUsualMostTasks), kMostJobsPerTask);
    const size_t per_array = per_task * array_limit_;
    for (size_t first = 0; first < missing_.size(); first += per_array) {
      submit_array(first, std::min(first + per_array, missing_.size()), per_task);
    }
    print_message("slurm",
                  fmt::format("submitted {} in {} named {}", format_count(missing_.size(), "run"),
                              format_count(ceil_div(missing_.size(), per_array), "array"),
                              slurm_.job_name()));
    return true;
  }

  std::string new_array_folder() const {
    const fs::path root = fs::path(store_.directory()) / "slurm";
    std::error_code error;
    fs::create_directory(root, error);
    for (size_t number = 1; !error; ++number) {
      if (fs::create_directory(root / std::to_string(number), error))
        return root / std::to_string(number);
    }
    throw InputError(
        fmt::format("cannot make a folder in '{}': {}", root.string(), error.message()));
  }

  void submit_array(size_t first, size_t end, size_t per_task) const {
    const std::string folder = new_array_folder();
    size_t tasks = 0;
    for (; first < end; first += per_task) {
      std::string list;
      for (size_t i = first; i < std::min(first + per_task, end); ++i)
        list += to_yaml(jobs_.make(missing_[i]));
      write_file(fmt::format("{}/{}.yaml", folder, tasks++), list);
    }
    write_file(folder + "/task.sh", kScript);
    std::vector<std::string> arguments = request_.settings.sbatch_options;
    const std::string throttle = request_.at_once == 0 ? "" : fmt::format("%{}", request_.at_once);
    arguments.insert(arguments.end(),
                     {fmt::format("--array=0-{}{}", tasks - 1, throttle), "--chdir=" + folder,
                      "--output=/dev/null", folder + "/task.sh", own_program(), "sweep-task",
                      store_.directory(), build_hash()});
    slurm_.submit(arguments);
  }

  /// Asks less and less often, to spare the controller.
  void follow() {
    constexpr double kLongestPause = 15;
    const Stopwatch clock;
    ProgressBar progress(jobs_.keys.size());
    while (!interrupted_ && slurm_.busy()) {
      if (progress.due()) note_finished();
      progress.update(jobs_.keys.size() - missing_.size(), failed_);
      const double until = clock.seconds() + std::min(0.2 + clock.seconds() / 20, kLongestPause);
      while (!interrupted_ && clock.seconds() < until) wait_for_children(0.1);
    }
    note_finished();
  }

  void note_finished() {
    std::erase_if(missing_, [&](size_t job) {
      const std::optional<Outcome> outcome = store_.find(jobs_.keys[job]);
      // Slurm signals every process of a task that it cancels, and the run may hear first.
      if (outcome && outcome->status == "interrupted") {
        store_.forget(jobs_.keys[job]);
        return false;
      }
      failed_ += outcome && !outcome->ok() ? 1 : 0;
      return outcome.has_value();
    });
  }

  const JobList& jobs_;
  const Store& store_;
  const SlurmRequest& request_;
  const Slurm slurm_;
  const std::atomic<bool>& interrupted_ = catch_interrupts();
  std::vector<size_t> missing_;
  size_t failed_ = 0;
  size_t array_limit_ = 0;
};

}  // namespace

void run_on_slurm(const JobList& jobs, const Store& store, const SlurmRequest& request) {
  if (!jobs.keys.empty()) Campaign(jobs, store, request).run();
}

void run_slurm_task(const std::string& directory, const std::string& build,
                    const std::string& file) {
  if (build != build_hash())
    throw InputError("this is not the build of Heddle that submitted the task");
  const std::vector<Job> jobs = read_jobs(file);
  JobList list{{}, [&](size_t index) { return jobs[index]; }};
  for (const Job& job : jobs) list.keys.push_back(job.key);
  run_locally(list, Store(directory), 1);
}

}  // namespace heddle::sweep
