// Which runs a task that has ended failed to do, and why.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/sweep/slurm_array.hpp"

namespace heddle::sweep {

struct Loss {
  enum class Outlook : uint8_t {
    good,      ///< The task did other runs first, which may have used up its time.
    doubtful,  ///< The task did nothing.
    hopeless,  ///< The run had the task to itself, and that was not enough.
  };

  std::string key;
  std::string cause;
  Outlook outlook;
  bool was_killed;  ///< By Slurm, while it ran.
};

/// Whether the run itself has ended, and not only its task.
bool is_result(const std::optional<Outcome>& outcome);

/// The run that was under way when the task ended, or all of its runs if the task itself failed.
/// Those that only waited for their turn are not losses. A run that died when the task was out of
/// memory has a result, to whose cause this adds that. `state` is "" if it is not known.
std::vector<Loss> examine_task(const TaskArray& array, size_t task, const std::string& state,
                               const Store& store);

}  // namespace heddle::sweep
