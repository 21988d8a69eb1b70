// A task's log, in which the task names each run that it starts, and Slurm says why it killed it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle::sweep {

/// A way for Slurm to end a task.
struct Kill {
  std::string_view state;  ///< As squeue and sacct name it.
  std::string_view cause;
  bool would_repeat = false;  ///< If the task were submitted again as it was.
};

struct TaskLog {
  std::vector<std::string> started;  ///< The keys of the runs, in order.
  const Kill* kill = nullptr;
  /// The kernel may have killed only a run, while its task went on.
  bool ran_out_of_memory = false;
  std::string last_words;  ///< The last line, if it is not the start of a run.
};

void log_start(const std::string& key);

/// `state` is the task's last, or "" if Slurm no longer knows it.
TaskLog parse_task_log(std::string_view text, std::string_view state);

extern const Kill kOutOfMemory;

}  // namespace heddle::sweep
