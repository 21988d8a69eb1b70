// What Slurm's commands print. Their warnings, and those of a site's wrappers, come mixed with the
// answer, so a line that does not fit is passed over.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::sweep {

/// Enough for a line on each task of the largest sweep.
inline constexpr size_t kMaxReplyBytes = size_t{256} << 20;

struct JobId {
  bool operator==(const JobId&) const = default;

  std::string number;
  std::string cluster;  ///< "" for the one that Slurm's commands ask by default.
};

/// "NUMBER" or "NUMBER;CLUSTER", as sbatch --parsable prints it.
std::string to_string(const JobId& id);
std::optional<JobId> parse_job_id(std::string_view text);

struct TaskState {
  /// A state that is not known to be final, such as one of a later Slurm, is not.
  bool has_ended() const;

  JobId array;
  std::optional<uint64_t> index;  ///< None where one line stands for tasks that never started.
  std::string state;
  std::string reason{};  ///< Why it waits.
  std::string folder{};
};

inline constexpr std::string_view kQueueFormat = "%F|%K|%T|%r|%Z";
/// The output of squeue in that format, for `clusters`.
std::vector<TaskState> parse_queue(std::string_view text, const std::string& clusters);

inline constexpr std::string_view kHistoryFormat = "JobID,State";
/// The output of sacct --parsable2 in that format.
std::vector<TaskState> parse_history(std::string_view text, const JobId& array);

/// The most tasks of one array, from the output of scontrol show config.
uint64_t parse_array_limit(std::string_view config);

enum class Refusal : uint8_t {
  no_answer,  ///< The request may have been carried out all the same.
  no_room,    ///< A limit on the jobs that may be in the queue.
  lasting,
};

Refusal parse_refusal(std::string_view text);

}  // namespace heddle::sweep
