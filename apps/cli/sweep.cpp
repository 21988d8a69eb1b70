#include <fmt/format.h>

#include "apps/cli/common_options.hpp"
#include "apps/sweep/actions.hpp"
#include "apps/sweep/backend.hpp"
#include "apps/sweep/sweep.hpp"
#include "runtime/bundled.hpp"
#include "runtime/exit_status.hpp"
#include "support/number.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

using cli::Arguments;

constexpr size_t kMostListed = 10;
constexpr uint64_t kMaxJobs = 4096;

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

Request read_request(const Arguments& arguments) {
  Request request{.folder = arguments.value("out"),
                  .shard = read_shard(arguments),
                  .at_once = arguments.number("jobs", 0, 1, kMaxJobs),
                  .retry = arguments.has("retry"),
                  .on_slurm = uses_slurm(arguments),
                  .detach = arguments.has("detach")};
  if (request.detach && !request.on_slurm) throw InputError("--detach needs --backend slurm");
  if (!arguments.has("out") && !arguments.has("dry-run"))
    throw InputError("--out DIR is missing: where should the results go?");
  return request;
}

/// The options that stand in for keys of the file.
struct Overrides {
  Sweep apply(Sweep sweep) const {
    if (!rank.empty()) sweep.rank = rank;
    if (!cost.empty()) sweep.cost = cost;
    sweep.timeout_seconds = timeout_seconds.value_or(sweep.timeout_seconds);
    for (const std::string& option : sbatch_options) sweep.slurm.sbatch_options.push_back(option);
    return sweep;
  }

  std::string rank;
  std::string cost;
  std::optional<double> timeout_seconds;
  std::vector<std::string> sbatch_options;
};

Overrides read_overrides(const Arguments& arguments) {
  Overrides overrides;
  if (arguments.has("rank")) overrides.rank = rank_names()[arguments.choice("rank", rank_names())];
  if (arguments.has("cost")) overrides.cost = cost_names()[arguments.choice("cost", cost_names())];
  if (arguments.has("timeout")) {
    overrides.timeout_seconds = parse_duration(arguments.value("timeout"));
    if (!overrides.timeout_seconds)
      throw InputError("--timeout must be a time such as 90, 30s, 10min or 2h");
  }
  for (const char* option : {"partition", "account", "time", "memory"}) {
    if (!arguments.has(option)) continue;
    if (!uses_slurm(arguments)) throw InputError(fmt::format("--{} needs --backend slurm", option));
    overrides.sbatch_options.push_back(sweep::sbatch_option(option, arguments.value(option)));
  }
  return overrides;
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

int sweep(const Arguments& arguments) {
  const Request request = read_request(arguments);
  const Overrides overrides = read_overrides(arguments);
  const bool collects = arguments.has("collect") && !arguments.has("dry-run");
  std::optional<Plan> plan;
  try {
    plan.emplace(overrides.apply(read_sweep(find_input(Bundle::study, arguments.operands[0]))));
  } catch (const InputError& error) {
    if (!collects) throw;
    return collect_without_plan(error, request);
  }
  if (!arguments.has("dry-run"))
    return collects ? collect(*plan, request) : run_sweep(*plan, request);
  cli::print(preview(*plan));
  return kExitOk;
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

The exit status is 1 if any run failed or is missing.)",
    .options =
        {
            {"out,o", "DIR", "The folder for the results"},
            {"jobs,j", "N",
             "Runs at a time, which share the cores; the default is one for each. On Slurm, tasks "
             "of an array at a time"},
            {"backend", "local|slurm", "Where to run; the default is local"},
            cli::kPluginOption,
            {"dry-run", nullptr, "Validate every point and show the count; run nothing"},
            {"timeout", "TIME", "The limit for one run, such as 90 or 10min"},
            {"retry", nullptr,
             "Run failed points again, even those that can only fail the same way"},
            {"rank", "cycles|energy|edp|area", "What points are ranked by; the default is cycles"},
            {"cost", "COST", "The cost for the Pareto front, such as area or energy"},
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
