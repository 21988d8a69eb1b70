// What Slurm's commands print, and a task's log. An id must survive the file that remembers it.
#include <stdexcept>

#include "apps/sweep/slurm_log.hpp"
#include "apps/sweep/slurm_reply.hpp"
#include "tests/fuzz/target.hpp"

namespace heddle::fuzz {

void read_input(std::string_view bytes) {
  const std::optional<sweep::JobId> id = sweep::parse_job_id(bytes);
  if (id && sweep::parse_job_id(to_string(*id)) != id) throw std::logic_error("saving changed it");
  sweep::parse_queue(bytes, "all");
  sweep::parse_history(bytes, {"7", ""});
  sweep::parse_array_limit(bytes);
  sweep::parse_refusal(bytes);
  sweep::parse_task_log(bytes, "");
}

}  // namespace heddle::fuzz
