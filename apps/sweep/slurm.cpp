#include "apps/sweep/slurm.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "apps/sweep/process.hpp"
#include "support/error.hpp"
#include "support/number.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

std::string output_of(const std::vector<std::string>& words, int tries = 1) {
  constexpr double kPauseSeconds = 10;
  CommandResult result = run_command(words);
  while (!result.succeeded && --tries > 0 && !catch_interrupts()) {
    wait_for_children(kPauseSeconds);
    result = run_command(words);
  }
  if (!result.succeeded)
    throw InputError(fmt::format("{} failed: {}", words[0], trim(result.output)));
  return result.output;
}

/// The number after `name` in the output of scontrol.
std::optional<uint64_t> setting(std::string_view text, std::string_view name) {
  const size_t at = text.find(name);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(" =", at + name.size()), text.size()));
  return parse_unsigned(text.substr(0, text.find_first_not_of("0123456789")));
}

std::string own_user() { return fmt::format("--user={}", getuid()); }

}  // namespace

size_t Slurm::array_limit() {
  constexpr uint64_t kSlurmDefault = 1001;
  const std::string config = output_of({"scontrol", "show", "config"});
  const uint64_t limit = std::min(setting(config, "MaxArraySize").value_or(kSlurmDefault),
                                  setting(config, "max_array_tasks").value_or(UINT64_MAX));
  if (limit == 0) throw InputError("this cluster has job arrays turned off; use --shard");
  return limit;
}

void Slurm::submit(const std::vector<std::string>& arguments) const {
  std::vector<std::string> words = {"sbatch", "--parsable", "--job-name=" + job_name_};
  words.insert(words.end(), arguments.begin(), arguments.end());
  output_of(words);
}

bool Slurm::busy() const {
  constexpr int kTries = 12;
  const std::string queue = output_of(
      {"squeue", "--noheader", "--all", own_user(), "--name=" + job_name_, "--format=%j"}, kTries);
  return queue.find(job_name_) != std::string::npos;
}

void Slurm::cancel() const { output_of({"scancel", own_user(), "--name=" + job_name_}); }

}  // namespace heddle::sweep
