#include "apps/cli/command.hpp"

#include <fmt/format.h>

#include <set>

#include "apps/cli/common_options.hpp"
#include "apps/sweep/analysis.hpp"
#include "apps/sweep/attempt.hpp"
#include "apps/sweep/backend.hpp"
#include "runtime/bundled.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/hardware_cost.hpp"
#include "support/number.hpp"
#include "support/output_file.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

using cli::Arguments;

constexpr size_t kMostListed = 10;
constexpr uint64_t kMaxJobs = 4096;

/// Every n-th run. Shard n is shard 0, so schedulers may count from either.
struct Shard {
  bool has(size_t run) const { return (run + 1) % count == index % count; }

  uint64_t index = 0;
  uint64_t count = 1;
};

Shard read_shard(const Arguments& arguments) {
  const std::string text = arguments.value("shard", "1/1");
  const std::vector<std::string> parts = split(text, '/');
  const auto index = parse_unsigned(parts.front());
  const auto count = parse_unsigned(parts.back());
  if (parts.size() != 2 || !index || !count || *count == 0 || *index > *count) {
    throw InputError(
        fmt::format("--shard must be I/N with I at most N, such as 2/8, not '{}'", text));
  }
  return {*index, *count};
}

bool uses_slurm(const Arguments& arguments) {
  return arguments.has("backend") && arguments.choice("backend", {"local", "slurm"}) == 1;
}

Sweep read_with_overrides(const Arguments& arguments) {
  Sweep sweep = read_sweep(find_input(Bundle::study, arguments.operands[0]));
  if (arguments.has("cost"))
    sweep.cost = hardware_cost_names()[arguments.choice("cost", hardware_cost_names())];
  if (arguments.has("timeout")) {
    const std::optional<double> seconds = parse_duration(arguments.value("timeout"));
    if (!seconds) throw InputError("--timeout must be a time such as 90, 30s, 10min or 2h");
    sweep.timeout_seconds = *seconds;
  }
  for (const auto& [option, sbatch] : {std::pair{"partition", "partition"},
                                       {"account", "account"},
                                       {"time", "time"},
                                       {"memory", "mem"}}) {
    if (!arguments.has(option)) continue;
    if (!uses_slurm(arguments)) throw InputError(fmt::format("--{} needs --backend slurm", option));
    sweep.slurm.sbatch_options.push_back(fmt::format("--{}={}", sbatch, arguments.value(option)));
  }
  return sweep;
}

std::string preview(const Plan& plan) {
  const Space& space = plan.sweep().space;
  Table table(std::string(space.columns().size(), 'l'));
  table.add(space.columns());
  for (size_t i = 0; i < std::min(plan.points().size(), kMostListed); ++i)
    table.add(space.labels(plan.points()[i]));
  if (plan.points().size() > kMostListed) table.add({"..."});
  return fmt::format("{}, all valid\n{}", plan.describe(), table.text());
}

/// Also forgets the failures that are to be tried again.
JobList missing_jobs(const Plan& plan, const Store& store, const Shard& shard, bool retry_all) {
  JobList jobs;
  std::vector<const Run*> runs;
  std::set<std::string_view> seen;  // Two points may resolve to one config.
  for (size_t i = 0; i < plan.runs().size(); ++i) {
    const Run& run = plan.runs()[i];
    if (!shard.has(i) || !seen.insert(run.key).second) continue;
    if (const std::optional<Outcome> outcome = store.find(run.key)) {
      if (outcome->ok() || !(retry_all || deserves_retry(*outcome, plan.sweep().timeout_seconds)))
        continue;
      store.forget(run.key);
    }
    jobs.keys.push_back(run.key);
    runs.push_back(&run);
  }
  jobs.make = [&plan, runs = std::move(runs)](size_t index) { return plan.job(*runs[index]); };
  return jobs;
}

/// Prints the failures and the answers. Returns whether every run of the shard is ok.
bool report(const Plan& plan, const std::vector<RunResult>& results, const Shard& shard,
            const std::string& folder) {
  std::map<std::string, size_t> counts;
  size_t failures = 0;
  bool all_ok = true;
  for (size_t i = 0; i < results.size(); ++i) {
    const RunResult& result = results[i];
    ++counts[result.status];
    all_ok &= result.status == "ok" || !shard.has(i);
    if (result.status == "ok" || result.status == kPending || ++failures > kMostListed) continue;
    const Run& run = plan.runs()[i];
    print_message(result.status,
                  fmt::format("{} at {}: {}", plan.sweep().subjects[run.subject].name,
                              plan.sweep().space.describe(plan.points()[run.point]), result.cause));
  }
  for (const std::string& axis : idle_axes(plan, results)) {
    print_message(
        "warning",
        fmt::format("the axis '{}' changed nothing: every value gave the same cycles", axis));
  }
  std::vector<std::string> tally;
  tally.reserve(counts.size());
  for (const auto& [status, count] : counts) tally.push_back(format_count(count) + " " + status);
  cli::print(fmt::format("{}\n{}; the table is {}/results.csv\n", analyse(plan, results),
                         join(tally, ", "), printable(folder)));
  return all_ok;
}

int sweep(const Arguments& arguments) {
  const Shard shard = read_shard(arguments);
  const size_t at_once = arguments.number("jobs", 0, 1, kMaxJobs);
  const bool detach = arguments.has("detach");
  if (!uses_slurm(arguments) && detach) throw InputError("--detach needs --backend slurm");
  if (!arguments.has("out") && !arguments.has("dry-run"))
    throw InputError("--out DIR is missing: where should the results go?");
  const Plan plan(read_with_overrides(arguments));
  if (arguments.has("dry-run")) {
    cli::print(preview(plan));
    return kExitOk;
  }

  const std::atomic<bool>& interrupted = catch_interrupts();
  const Store store(arguments.value("out"));
  check_writable(store.directory() + "/results.csv");
  if (arguments.has("collect")) {
    note_killed_tasks(store);
  } else {
    const JobList jobs = missing_jobs(plan, store, shard, arguments.has("retry"));
    cli::print(fmt::format("{}; {} to do\n", plan.describe(), format_count(jobs.keys.size())));
    // While the runs go on, the table of an earlier sweep must not pass for this one's.
    if (!jobs.keys.empty()) write_results(plan, store);
    if (uses_slurm(arguments)) {
      run_on_slurm(jobs, store, {plan.sweep().slurm, at_once, detach});
    } else {
      run_locally(jobs, store, at_once == 0 ? available_cores() : at_once);
    }
    if (detach && !jobs.keys.empty()) {
      cli::print(
          "Run this again with --collect for the results so far, or without --detach to wait.\n");
      return kExitOk;
    }
  }
  const bool all_ok = report(plan, write_results(plan, store), shard, arguments.value("out"));
  if (interrupted) print_message("interrupted", "the same command will do the rest");
  return interrupted ? kExitInterrupted : all_ok ? kExitOk : kExitFailed;
}

int task(const Arguments& arguments) {
  run_slurm_task(arguments.operands[0], arguments.operands[1], arguments.operands[2]);
  return kExitOk;
}

const cli::Command::Add kSweep{{
    .name = "sweep",
    .usage = "SWEEP.yaml --out DIR [options]",
    .summary = "Run workloads over a space of configs, into one table",
    .details = R"(
A bundled study's name can stand for the file. DIR/results.csv gets a row for each workload and
point. Finished runs are kept in DIR, so running again does only what is missing or has changed.

  heddle sweep warp_width --out widths
  heddle sweep big.yaml --out big --backend slurm --partition short --detach

The exit status is 1 if any run failed.)",
    .options =
        {
            {"out,o", "DIR", "The folder for the results"},
            {"jobs,j", "N",
             "Runs at a time; the default is every core. On Slurm, tasks of an array at a time"},
            {"backend", "local|slurm", "Where to run; the default is local"},
            cli::kPluginOption,
            {"dry-run", nullptr, "Validate every point and show the count; run nothing"},
            {"timeout", "TIME", "The limit for one run, such as 90 or 10min"},
            {"retry", nullptr,
             "Run failed points again, even those that can only fail the same way"},
            {"cost", "COST", "The hardware cost for the Pareto front"},
            {"shard", "I/N", "Do only the I-th of N equal shares of the runs"},
            {"collect", nullptr, "Write the table of what has finished; run nothing"},
            {"detach", nullptr, "On Slurm: submit and return"},
            {"partition", "NAME", "On Slurm: the partition"},
            {"account", "NAME", "On Slurm: the account"},
            {"time", "LIMIT", "On Slurm: the time limit of a task"},
            {"memory", "SIZE", "On Slurm: the memory of a task"},
        },
    .min_operands = 1,
    .max_operands = 1,
    .run = sweep,
}};

/// What a Slurm task runs. Without a summary, it stays out of the list of commands.
const cli::Command::Add kTask{{
    .name = "sweep-task",
    .usage = "DIR BUILD FILE",
    .min_operands = 3,
    .max_operands = 3,
    .run = task,
}};

}  // namespace
}  // namespace heddle::sweep
