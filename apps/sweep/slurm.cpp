#include "apps/sweep/slurm.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <heddle/error.hpp>
#include <utility>

#include "support/text.hpp"

namespace heddle::sweep {
namespace {

/// Read as sbatch does, where the last has its way.
std::string chosen_clusters(const std::vector<std::string>& options) {
  std::string clusters;
  for (const char* name : {"SBATCH_CLUSTERS", "SLURM_CLUSTERS"}) {
    if (const char* value = std::getenv(name)) clusters = value;
  }
  for (const std::string& option : options) {
    if (option.starts_with("--clusters=") || option.starts_with("--cluster="))
      clusters = option.substr(option.find('=') + 1);
  }
  return clusters;
}

/// The other variables of sbatch are the user's choices, such as an account.
void clean_environment() {
  constexpr std::array kPrefixes = {"SQUEUE_",   "SCANCEL_",        "SACCT_",
                                    "SCONTROL_", "SLURM_CLUSTERS=", "SBATCH_WAIT="};
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::any_of(kPrefixes, [&](const char* start) { return text.starts_with(start); }))
      names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

std::vector<std::string> on(const std::string& clusters, std::vector<std::string> words) {
  if (!clusters.empty()) words.insert(words.begin() + 1, "--clusters=" + clusters);
  return words;
}

host::CommandResult ask(const std::vector<std::string>& words) {
  return host::run_command(words, kMaxReplyBytes);
}

std::string config_of(const std::string& cluster) {
  for (Backoff backoff;;) {
    const host::CommandResult result = ask(on(cluster, {"scontrol", "show", "config"}));
    if (result.succeeded) return result.output;
    if (parse_refusal(result.output) != Refusal::no_answer) fail_with("scontrol", result);
    backoff.pause_after("scontrol", result);
  }
}

}  // namespace

void Backoff::pause() {
  constexpr double kLongestPause = 15;
  const std::atomic<bool>& interrupted = catch_interrupts();
  const double until = clock_.seconds() + std::min(0.2 + clock_.seconds() / 10, kLongestPause);
  while (!interrupted && clock_.seconds() < until) host::wait_for_children(0.1);
  if (interrupted) throw Interrupted{};
}

void Backoff::pause_after(const std::string& command, const host::CommandResult& failure) {
  constexpr double kPatienceSeconds = 600;
  if (clock_.seconds() > kPatienceSeconds) fail_with(command, failure);
  if (!std::exchange(has_warned_, true))
    print_message("slurm", fmt::format("trying {} again: {}", command, trim(failure.output)));
  pause();
}

void fail_with(const std::string& command, const host::CommandResult& failure) {
  throw InputError(fmt::format("{} failed: {}", command, trim(failure.output)));
}

Slurm::Slurm(std::vector<std::string> options)
    : options_(std::move(options)), clusters_(chosen_clusters(options_)) {
  clean_environment();
}

size_t Slurm::array_limit() const {
  uint64_t limit = UINT64_MAX;
  // scontrol asks one cluster at a time.
  for (const std::string& cluster : split(clusters_ == "all" ? "" : clusters_, ','))
    limit = std::min(limit, parse_array_limit(config_of(cluster)));
  if (limit == 0) throw InputError("this cluster has job arrays turned off; use --shard");
  return limit;
}

host::CommandResult Slurm::submit(const std::string& name,
                                  const std::vector<std::string>& arguments) const {
  // A run must see the environment that it would see here, whatever the site's SBATCH_EXPORT.
  std::vector<std::string> words = {"sbatch", "--parsable", "--job-name=" + name, "--export=ALL"};
  words.insert(words.end(), options_.begin(), options_.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  return ask(on(clusters_, words));
}

std::vector<TaskState> Slurm::queue(const std::string& clusters) {
  // With --jobs an id that Slurm has forgotten would be an error, and with --noheader some releases
  // do not say which cluster a job is on.
  const std::vector<std::string> words =
      on(clusters, {"squeue", "--all", "--array", "--states=all",
                    fmt::format("--user={}", getuid()), fmt::format("--format={}", kQueueFormat)});
  for (Backoff backoff;;) {
    const host::CommandResult result = ask(words);
    if (result.succeeded) return parse_queue(result.output, clusters);
    backoff.pause_after("squeue", result);
  }
}

std::vector<TaskState> Slurm::history(const JobId& array) {
  try {
    const host::CommandResult result =
        ask(on(array.cluster, {"sacct", "--allocations", "--parsable2", "--jobs=" + array.number,
                               fmt::format("--format={}", kHistoryFormat)}));
    return parse_history(result.output, array);
  } catch (const InputError&) {
    return {};  // Such a cluster need not install sacct.
  }
}

void Slurm::cancel(const JobId& array) {
  const host::CommandResult result = ask(on(array.cluster, {"scancel", array.number}));
  if (!result.succeeded) {
    print_message("warning", fmt::format("job {} may go on, since scancel failed: {}",
                                         to_string(array), trim(result.output)));
  }
}

}  // namespace heddle::sweep
