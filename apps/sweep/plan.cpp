#include "apps/sweep/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "apps/sweep/store/fingerprint.hpp"
#include "modules/messages/placement.hpp"
#include "runtime/plugin.hpp"
#include "runtime/workload/loaded_workload.hpp"
#include "support/file.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

/// KEY=VALUE for each parameter that is not at its default. With the build, that is the config.
std::vector<std::string> settings_of(const Config& config, std::string_view prefix = "") {
  std::vector<std::string> settings;
  for (const Parameter* parameter : Parameter::all()) {
    const ParameterValue& value = config.value(*parameter);
    if (value == parameter->default_value() || !parameter->key().starts_with(prefix)) continue;
    settings.push_back(parameter->key() + "=" + to_string(value));
  }
  return settings;
}

/// Checks that workloads fit machines. Each is loaded once for each way of lowering it.
class FitChecker {
 public:
  void check(const Workload& workload, const Device& machine) {
    const auto& loaded =
        loaded_.try_emplace({&workload, join(settings_of(machine.config(), "lowering."), " ")},
                            workload, machine.config());
    loaded.first->second.workload.check_fit(machine);
  }

 private:
  struct Loaded {
    Loaded(const Workload& source, const Config& config)
        : device(config, device_options_for(source)), workload(source, device) {}

    Device device;
    LoadedWorkload workload;
  };

  std::map<std::pair<const Workload*, std::string>, Loaded> loaded_;
};

bool leaves_as_it_is(const Config& base, const Level& level) {
  return std::ranges::all_of(level.assignments, [&](const Assignment& assignment) {
    const Parameter& parameter = *Parameter::find(assignment.key);
    return base.value(parameter) == parameter.parse(assignment.text);
  });
}

/// How many dimensions leave the point's base config as it is.
size_t likeness_to_base(const Space& space, const Point& point) {
  size_t likeness = 0;
  for (size_t d = 1; d < point.size(); ++d)
    likeness += leaves_as_it_is(space.bases[point[0]], space.dimensions[d].levels[point[d]]);
  return likeness;
}

/// The point that the selector picks. A dimension that it leaves open has the level that is the
/// base config's, or else its first.
Point first_selected(const Space& space, const Selector& selector) {
  Point point(space.dimensions.size());
  const auto select = [&] {
    for (const auto& [dimension, levels] : selector.conditions)
      point[dimension] = std::find(levels.begin(), levels.end(), true) - levels.begin();
  };
  select();  // The base config, first of all.
  for (size_t d = 1; d < point.size(); ++d) {
    const std::vector<Level>& levels = space.dimensions[d].levels;
    const auto plain = std::ranges::find_if(
        levels, [&](const Level& level) { return leaves_as_it_is(space.bases[point[0]], level); });
    if (plain != levels.end()) point[d] = plain - levels.begin();
  }
  select();
  return point;
}

/// Where code lies decides which libraries it finds. The sweep's folder may still move as a whole.
std::string place_of(const std::string& code, const Sweep& sweep) {
  const std::string path = normal_path(path_beside(code, ".")) + code.substr(code.rfind('/'));
  return path.starts_with(sweep.directory + "/") ? "." + path.substr(sweep.directory.size()) : path;
}

std::string hash_subject(const Sweep& sweep, const Subject& subject, const std::string& inputs) {
  std::vector<std::string> parts = subject.command;
  if (!parts.empty()) parts[0] = place_of(parts[0], sweep);
  for (const std::string& plugin : loaded_plugins()) parts.push_back(place_of(plugin, sweep));
  for (const std::string& option : sweep.slurm.sbatch_options) {
    if (option.starts_with("--export")) parts.push_back(option);  // It sets the run's variables.
  }
  return hash_texts({build_hash(), inputs, hash_texts(parts), std::to_string(sweep.max_cycles),
                     subject.expected_output, hash_texts(subject.options)});
}

}  // namespace

bool needs_tracing(const Subject& subject) {
  return !subject.workload || !loaded_plugins().empty();
}

Plan::Plan(Sweep sweep)
    : sweep_(std::move(sweep)), points_(sweep_.space.points(sweep_.subjects.size(), repeats())) {
  for (Subject& subject : sweep_.subjects) {
    // As inputs, plug-ins are in each run's key, and must not change while it waits or runs.
    subject.inputs.insert(subject.inputs.end(), loaded_plugins().begin(), loaded_plugins().end());
    input_hashes_.push_back(hash_files(subject.inputs));
    subject_hashes_.push_back(hash_subject(sweep_, subject, input_hashes_.back()));
  }
  choose_baseline();
  add_runs();
  if (runs_.empty()) throw InputError(sweep_.space.where, "'exclude' leaves nothing to run");
}

void Plan::choose_baseline() {
  const Space& space = sweep_.space;
  std::optional<size_t> best;
  for (size_t i = 0; i < points_.size(); ++i) {
    if (sweep_.baseline && !sweep_.baseline->matches(points_[i])) continue;
    if (best && points_[i][0] != points_[baseline_][0]) break;
    if (const size_t likeness = likeness_to_base(space, points_[i]); !best || likeness > *best) {
      best = likeness;
      baseline_ = i;
    }
  }
  if (best || !sweep_.baseline) return;
  // The sample has missed it.
  const Point point = first_selected(space, *sweep_.baseline);
  if (space.excludes(point) || !sweep_.baseline->matches(point)) {
    throw InputError(sweep_.baseline_where, "the baseline is not a point of this sweep");
  }
  baseline_ = std::lower_bound(points_.begin(), points_.end(), point) - points_.begin();
  points_.insert(points_.begin() + baseline_, point);
}

Config Plan::config_of(size_t point, size_t repeat) const {
  Config config = sweep_.space.config(points_[point]);
  if (repeat != 0)
    config.set(kPlacementSeed.key(), std::to_string(config[kPlacementSeed] + repeat));
  return config;
}

void Plan::add_runs() {
  const Space& space = sweep_.space;
  FitChecker checker;
  for (size_t p = 0; p < points_.size(); ++p) {
    try {
      const Device machine(space.config(points_[p]));
      std::vector<std::string> settings = {join(settings_of(machine.config()), " ")};
      while (settings.size() < repeats())
        settings.push_back(join(settings_of(config_of(p, settings.size())), " "));
      for (size_t s = 0; s < sweep_.subjects.size(); ++s) {
        if (space.excludes(points_[p], s)) continue;
        const Subject& subject = sweep_.subjects[s];
        if (subject.workload) checker.check(*subject.workload, machine);
        Run& run = runs_.emplace_back(Run{s, p, {}});
        for (const std::string& each : settings)
          run.keys.push_back(hash_texts({subject_hashes_[s], each}));
      }
    } catch (const InputError& error) {
      throw InputError(error.where().file.empty() ? space.where : error.where(),
                       fmt::format("{}\n  at the point {}; 'exclude' can leave a point out",
                                   error.cause(), space.describe(points_[p])));
    }
  }
  std::stable_sort(runs_.begin(), runs_.end(),
                   [](const Run& a, const Run& b) { return a.subject < b.subject; });
}

Job Plan::job(const Run& run, size_t repeat) const {
  const Subject& subject = sweep_.subjects[run.subject];
  Job job;
  job.key = run.keys[repeat];
  job.directory = sweep_.directory;
  job.timeout_seconds = sweep_.timeout_seconds;
  job.expected_output = subject.expected_output;
  job.inputs = subject.inputs;
  job.input_hash = input_hashes_[run.subject];
  job.is_traced = needs_tracing(subject);
  // The config travels by value, so that editing its file cannot change a run under its key.
  job.words = {subject.workload ? "run" : "exec", "--config=/dev/null"};
  for (const std::string& path : loaded_plugins()) job.words.push_back("--plugin=" + path);
  for (const std::string& setting : settings_of(config_of(run.point, repeat))) {
    job.words.push_back("--set=" + setting);
  }
  if (sweep_.max_cycles != 0)
    job.words.push_back(fmt::format("--max-cycles={}", sweep_.max_cycles));
  job.words.insert(job.words.end(), subject.options.begin(), subject.options.end());
  if (subject.workload) {
    job.words.insert(job.words.end(), {"--no-save", subject.file});
  } else {
    job.words.emplace_back("--");
    job.words.insert(job.words.end(), subject.command.begin(), subject.command.end());
  }
  return job;
}

std::string Plan::describe() const {
  return fmt::format("{} ({} at {}{})", format_count(runs_.size() * repeats(), "run"),
                     format_count(sweep_.subjects.size(), "workload"),
                     format_count(points_.size(), "point"),
                     repeats() == 1 ? "" : ", under " + format_count(repeats(), "placement"));
}

}  // namespace heddle::sweep
