#include "apps/sweep/slurm_reply.hpp"

#include <algorithm>
#include <array>

#include "support/number.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDigits) == std::string_view::npos;
}

std::optional<uint64_t> setting(std::string_view text, std::string_view name) {
  const size_t at = text.find(name);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(" =", at + name.size()), text.size()));
  return parse_unsigned(text.substr(0, text.find_first_not_of(kDigits)));
}

}  // namespace

std::string to_string(const JobId& id) {
  return id.cluster.empty() ? id.number : id.number + ";" + id.cluster;
}

std::optional<JobId> parse_job_id(std::string_view text) {
  std::optional<JobId> id;
  for (const std::string& line : split(text, '\n')) {
    const std::vector<std::string> parts = split(trim(line), ';');
    if (parts.size() <= 2 && is_number(parts[0])) id = {parts[0], parts.size() > 1 ? parts[1] : ""};
  }
  return id;
}

bool TaskState::has_ended() const {
  constexpr std::array kFinal = {"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                 "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  return std::ranges::find(kFinal, state) != kFinal.end();
}

std::vector<TaskState> parse_queue(std::string_view text, const std::string& clusters) {
  constexpr std::string_view kHeading = "CLUSTER: ";
  constexpr size_t kFolderField = 4;
  std::vector<TaskState> tasks;
  std::string cluster = clusters;
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with(kHeading) && !clusters.empty()) cluster = line.substr(kHeading.size());
    const std::vector<std::string> fields = split(line, '|');
    if (fields.size() <= kFolderField || !is_number(fields[0])) continue;
    tasks.push_back({{fields[0], cluster},
                     parse_unsigned(fields[1]),
                     fields[2],
                     fields[3],
                     join({fields.begin() + kFolderField, fields.end()}, "|")});
  }
  return tasks;
}

std::vector<TaskState> parse_history(std::string_view text, const JobId& array) {
  const std::string prefix = array.number + "_";
  std::vector<TaskState> tasks;
  for (const std::string& line : split(text, '\n')) {
    const std::vector<std::string> fields = split(line, '|');
    if (fields.size() != 2 || !fields[0].starts_with(prefix)) continue;
    // The state may go on, as in "CANCELLED by 1000".
    tasks.push_back(
        {array, parse_unsigned(fields[0].substr(prefix.size())), split(fields[1], ' ')[0]});
  }
  return tasks;
}

uint64_t parse_array_limit(std::string_view config) {
  constexpr uint64_t kSlurmDefault = 1001;
  return std::min(setting(config, "MaxArraySize").value_or(kSlurmDefault),
                  setting(config, "max_array_tasks").value_or(UINT64_MAX));
}

Refusal parse_refusal(std::string_view text) {
  // The words are those of slurm_errno.c and job_state_reason.c in Slurm's source. Its sentence
  // about a "job submit limit" follows every breach of policy, so only the limit's name counts:
  // AssocMaxSubmitJobLimit, QOSGrpSubmitJobsLimit and three more.
  constexpr std::array kNoRoom = {"SubmitJob", "MaxJobCount", "Resource temporarily unavailable"};
  constexpr std::array kNoAnswer = {"timed out",
                                    "Unable to contact slurm controller",
                                    "Zero Bytes were transmitted",
                                    "Communication connection failure",
                                    "Message send failure",
                                    "Message receive failure",
                                    "Unexpected message received",
                                    "Unexpected missing socket",
                                    "Connection re",
                                    "standby mode",
                                    "Rate limit exceeded",
                                    "can't be reached now"};
  // Only the last line says why the command gave up; earlier ones may tell of its own retries.
  const std::string last = split(trim(text), '\n').back();
  const auto in = [](std::string_view where) {
    return [where](const char* words) { return where.find(words) != std::string_view::npos; };
  };
  if (std::ranges::any_of(kNoAnswer, in(last))) return Refusal::no_answer;
  return std::ranges::any_of(kNoRoom, in(text)) ? Refusal::no_room : Refusal::lasting;
}

}  // namespace heddle::sweep
