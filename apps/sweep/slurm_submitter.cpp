#include "apps/sweep/slurm_submitter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <heddle/bits.hpp>

#include "apps/sweep/store/fingerprint.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

/// Well under the 10,000 jobs that a cluster accepts by default.
constexpr size_t kUsualMostTasks = 1000;
/// Keeps a task's file within the limit on YAML.
constexpr size_t kMostJobsPerTask = 2000;

}  // namespace

bool identify(TaskArray& array) {
  const std::vector<TaskState> queue = Slurm::queue(array.id().cluster);
  const auto task = std::ranges::find(queue, array.folder(), &TaskState::folder);
  if (task != queue.end()) array.set_id(task->array);
  return task != queue.end();
}

Submitter::Submitter(const JobList& jobs, const Store& store, const SlurmRequest& request)
    : jobs_(jobs), store_(store), request_(request), slurm_(request.settings.sbatch_options) {}

void Submitter::submit(std::span<const size_t> indices, std::vector<TaskArray>& arrays) {
  const auto per_task_for = [&](size_t tasks) {
    const size_t chosen = request_.settings.points_per_task;
    return std::min(chosen != 0 ? chosen : ceil_div(indices.size(), tasks), kMostJobsPerTask);
  };
  size_t most_tasks = slurm_.array_limit();
  size_t per_task = per_task_for(kUsualMostTasks);
  while (!indices.empty()) {
    const size_t count = std::min(indices.size(), most_tasks * per_task);
    if (std::optional<TaskArray> array = submit_array(indices.first(count), per_task)) {
      arrays.push_back(std::move(*array));
      indices = indices.subspan(count);
      queue_was_empty_ = false;
      continue;
    }
    // The room depends on several limits and on other people's jobs, so only sbatch knows it.
    most_tasks = ceil_div(count, per_task) / 2;
    if (most_tasks == 0) return;
    per_task = per_task_for(most_tasks);
  }
}

void Submitter::wait_for_room() {
  const auto live_tasks = [&] {
    return std::ranges::count(Slurm::queue(slurm_.clusters()), false, &TaskState::has_ended);
  };
  const auto before = live_tasks();
  // The last job may have left just after the refusal, but not twice in a row.
  if (before == 0 && queue_was_empty_) fail_with("sbatch", no_room_);
  queue_was_empty_ = before == 0;
  if (before == 0) return;
  print_message("slurm", "waiting until your other jobs leave room in the queue");
  for (Backoff backoff; live_tasks() == before;) backoff.pause();
}

TaskArray Submitter::prepare(std::span<const size_t> indices, size_t per_task) const {
  TaskArray array = TaskArray::create(store_);
  for (size_t first = 0; first < indices.size(); first += per_task) {
    std::vector<Job> task;
    for (const size_t index : indices.subspan(first, std::min(per_task, indices.size() - first)))
      task.push_back(jobs_.make(index));
    array.add_task(task);
  }
  // If this command dies before sbatch has answered, the next knows where to look.
  array.set_id({"", slurm_.clusters()});
  return array;
}

std::optional<TaskArray> Submitter::submit_array(std::span<const size_t> indices, size_t per_task) {
  const std::string name = "heddle-" + hash_texts({store_.directory()}).substr(0, 12);
  for (Backoff backoff;;) {
    TaskArray array = prepare(indices, per_task);
    const host::CommandResult reply =
        slurm_.submit(name, array.sbatch_arguments(store_, request_.at_once));
    if (const std::optional<JobId> id = parse_job_id(reply.output)) {
      array.set_id(*id);
      return array;
    }
    if (reply.succeeded) {  // The user's options hold --quiet.
      identify(array);
      return array;
    }
    const Refusal refusal = parse_refusal(reply.output);
    if (refusal != Refusal::no_answer) {
      array.remove();
      if (refusal == Refusal::lasting) fail_with("sbatch", reply);
      no_room_ = reply;
      return std::nullopt;
    }
    backoff.pause_after("sbatch", reply);
    if (identify(array)) return array;
    array.close();  // A busy controller may get to the request yet.
  }
}

}  // namespace heddle::sweep
