#include "apps/sweep/slurm_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "support/text.hpp"

namespace heddle::sweep {

const Kill kOutOfMemory{"OUT_OF_MEMORY", "its Slurm task ran out of memory", true};

namespace {

constexpr std::string_view kStart = "heddle: starting ";

struct Signs {
  bool show_in(std::string_view log, std::string_view state) const {
    return state == kill.state || std::ranges::any_of(words, [&](std::string_view some) {
             return log.find(some) != std::string_view::npos;
           });
  }

  Kill kill;
  std::vector<std::string_view> words;  ///< Those of slurmstepd, in its several releases.
};

const Signs kMemorySigns{
    kOutOfMemory,
    {"oom-kill event", "oom_kill event", "exceeded memory limit", "exceeded virtual memory limit"}};

/// The first that fits counts, since Slurm calls any kill a cancellation as well.
const std::vector<Signs> kSigns = {
    {{"TIMEOUT", "its Slurm task reached the time limit", true}, {"DUE TO TIME LIMIT"}},
    {{"DEADLINE", "its Slurm task missed its deadline", true}, {}},
    {{"PREEMPTED", "its Slurm task was preempted"}, {"DUE TO PREEMPTION"}},
    {{"NODE_FAIL", "the node of its Slurm task failed"}, {"DUE TO NODE FAILURE"}},
    {{"BOOT_FAIL", "the node of its Slurm task did not start"}, {}},
    kMemorySigns,
    {{"CANCELLED", "its Slurm task was cancelled"}, {" CANCELLED AT "}},
};

}  // namespace

void log_start(const std::string& key) { fmt::print(stderr, "{}{}\n", kStart, key); }

TaskLog parse_task_log(std::string_view text, std::string_view state) {
  TaskLog log;
  for (const std::string& line : split(trim(text), '\n')) {
    const bool is_start = line.starts_with(kStart);
    if (is_start) log.started.push_back(line.substr(kStart.size()));
    log.last_words = is_start ? "" : line;
  }
  const auto signs =
      std::ranges::find_if(kSigns, [&](const Signs& some) { return some.show_in(text, state); });
  if (signs != kSigns.end()) log.kill = &signs->kill;
  log.ran_out_of_memory = kMemorySigns.show_in(text, state);
  return log;
}

}  // namespace heddle::sweep
