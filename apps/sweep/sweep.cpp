#include "apps/sweep/sweep.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "apps/host/process.hpp"
#include "apps/sweep/measure.hpp"
#include "apps/sweep/space_file.hpp"
#include "runtime/bundled.hpp"
#include "runtime/hardware_cost.hpp"
#include "runtime/launch_filter.hpp"
#include "runtime/workload/workload.hpp"
#include "support/file.hpp"
#include "support/number.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

constexpr uint64_t kMostRepeats = 1000;

bool is_regular_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

Subject read_workload_subject(const YamlNode& name) {
  const std::string path =
      find_input(Bundle::workload, name.text(), name.where().file, name.where());
  if (has_extension(path, ".ptx"))
    name.fail("a sweep needs a workload file, which says how to launch the PTX");
  Subject subject;
  subject.name = name.text();
  subject.workload = std::make_shared<Workload>(read_workload(path));
  subject.file = absolute_path(path);
  for (const std::string& input : subject.workload->inputs)
    subject.inputs.push_back(absolute_path(input));
  return subject;
}

/// A block scalar ends in a line break.
std::string read_expected_line(const YamlNode& node) {
  std::string text = node.text();
  if (text.ends_with('\n')) text.pop_back();
  if (text.find('\n') != std::string::npos)
    node.fail("'expect' must be one line, or a part of one");
  return text;
}

Subject read_program_subject(const YamlNode& node) {
  const auto beside = [&](const std::string& path) {
    return absolute_path(path_beside(node.where().file, path));
  };
  const YamlNode& words = node.at("exec");
  Subject subject;
  for (const YamlNode& word : words.items()) subject.command.push_back(word.text());
  if (subject.command.empty()) words.refuse("a list of a program and its arguments");

  std::string& program = subject.command[0];
  subject.name = path_stem(program);
  const bool on_path = program.find('/') == std::string::npos && !is_regular_file(beside(program));
  program = on_path ? host::find_program(program) : beside(program);
  if (!program.empty()) program = absolute_path(program);
  if (!is_regular_file(program) || access(program.c_str(), X_OK) != 0) {
    words.fail(
        fmt::format("cannot run '{}': it is not an executable file", words.items()[0].text()));
  }
  subject.inputs = {program};
  if (const YamlNode* inputs = node.find("inputs")) {
    for (const YamlNode& input : inputs->items()) {
      subject.inputs.push_back(beside(input.text()));
      if (!is_regular_file(subject.inputs.back()))
        input.fail(fmt::format("there is no file '{}'", input.text()));
    }
  }
  if (const YamlNode* expect = node.find("expect"))
    subject.expected_output = read_expected_line(*expect);
  return subject;
}

std::vector<std::string> texts_of(const YamlNode& list, const char* expected) {
  std::vector<std::string> texts;
  for (const YamlNode& item : list.items()) texts.push_back(item.text());
  if (texts.empty() || std::ranges::count(texts, "") != 0) list.refuse(expected);
  return texts;
}

void read_timing(const YamlNode& node, Subject& subject) {
  if (const YamlNode* kernels = node.find("time_kernel")) {
    for (const std::string& pattern :
         texts_of(*kernels, "a pattern for kernels' names, or a list of them"))
      subject.options.push_back("--time-kernel=" + pattern);
  }
  if (const YamlNode* launches = node.find("time_launches")) {
    const std::string ranges =
        join(texts_of(*launches, "ranges of launches, such as [0, 4-6]"), ",");
    try {
      subject.options.push_back("--time-launches=" + LaunchFilter({}, ranges).ranges());
    } catch (const InputError& error) {
      launches->fail(error.cause());
    }
  }
  if (const YamlNode* count = node.find("stop_after"))
    subject.options.push_back(fmt::format("--stop-after={}", count->whole_number(1)));
  if (const YamlNode* sampled = node.find("sampled")) subject.is_sampled = sampled->flag();
  if (subject.is_sampled) subject.options.emplace_back("--sample");
}

Subject read_subject(const YamlNode& node) {
  if (!node.is_map()) return read_workload_subject(node);
  const std::vector<std::string> of_files = {"name",          "file",       "time_kernel",
                                             "time_launches", "stop_after", "sampled"};
  std::vector<std::string> keys = of_files;
  keys.insert(keys.end(), {"exec", "inputs", "expect"});
  node.allow_keys(keys);
  const YamlNode* file = node.find("file");
  if (file != nullptr) node.allow_keys(of_files);
  Subject subject = file != nullptr ? read_workload_subject(*file) : read_program_subject(node);
  if (const YamlNode* name = node.find("name")) subject.name = name->text();
  read_timing(node, subject);
  return subject;
}

SlurmSettings read_slurm(const YamlNode& map) {
  map.allow_keys({"partition", "account", "time", "memory", "options", "points_per_task"});
  SlurmSettings slurm;
  for (const YamlNode& entry : map.entries()) {
    if (entry.key() == "points_per_task") {
      slurm.points_per_task = entry.whole_number(1, kMaxRuns);
    } else if (entry.key() == "options") {
      for (const YamlNode& option : entry.items()) {
        if (!option.text().starts_with("--"))
          option.refuse("sbatch options of the form --name=value");
        slurm.sbatch_options.push_back(option.text());
      }
    } else {
      slurm.sbatch_options.push_back(sbatch_option(entry.key(), entry.text()));
    }
  }
  return slurm;
}

std::vector<std::string> with_measures(std::vector<std::string> names) {
  for (const Measure& measure : kMeasures) names.emplace_back(measure.name);
  return names;
}

}  // namespace

std::string sbatch_option(const std::string& key, const std::string& value) {
  return fmt::format("--{}={}", key == "memory" ? "mem" : key, value);
}

const std::vector<std::string>& rank_names() {
  static const std::vector<std::string> names = with_measures({});
  return names;
}

const std::vector<std::string>& cost_names() {
  static const std::vector<std::string> names = with_measures(hardware_cost_names());
  return names;
}

Sweep read_sweep(const std::string& path) {
  const YamlNode root = YamlNode::load(path);
  root.allow_keys({"description", "config", "set", "workloads", "axes", "together", "variants",
                   "exclude", "sample", "baseline", "rank", "cost", "timeout", "max_cycles",
                   "repeats", "slurm"});
  Sweep sweep;
  sweep.name = std::filesystem::path(path).filename();
  sweep.directory = std::filesystem::canonical(absolute_path(path_beside(path, ".")));
  std::vector<std::string> names;
  for (const YamlNode& node : root.at("workloads").items()) {
    const Subject& subject = sweep.subjects.emplace_back(read_subject(node));
    if (std::find(names.begin(), names.end(), subject.name) != names.end()) {
      node.fail(
          fmt::format("two workloads are called '{}'; give one another 'name'", subject.name));
    }
    names.push_back(subject.name);
  }
  if (names.empty()) root.at("workloads").fail("'workloads' needs at least one workload");

  sweep.space = read_space(root, names);
  if (const YamlNode* baseline = root.find("baseline")) {
    sweep.baseline = read_selector(*baseline, sweep.space, {});
    sweep.baseline_where = baseline->key_where();
  }
  if (const YamlNode* rank = root.find("rank"))
    sweep.rank = rank_names()[rank->choice(rank_names())];
  if (const YamlNode* cost = root.find("cost"))
    sweep.cost = cost_names()[cost->choice(cost_names())];
  if (const YamlNode* timeout = root.find("timeout")) {
    const std::optional<double> seconds = parse_duration(timeout->text());
    if (!seconds) timeout->refuse("a time such as 90, 30s, 10min or 2h");
    sweep.timeout_seconds = *seconds;
  }
  if (const YamlNode* limit = root.find("max_cycles")) sweep.max_cycles = limit->whole_number(1);
  if (const YamlNode* repeats = root.find("repeats"))
    sweep.repeats = repeats->whole_number(2, kMostRepeats);
  if (const YamlNode* slurm = root.find("slurm")) sweep.slurm = read_slurm(*slurm);
  return sweep;
}

std::optional<double> parse_duration(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  for (const auto& [unit, seconds] : {std::pair<std::string_view, double>{"ms", 1e-3},
                                      {"s", 1},
                                      {"m", 60},
                                      {"min", 60},
                                      {"h", 3600},
                                      {"", 1}}) {
    if (!lower.ends_with(unit)) continue;
    const auto count =
        parse_real(trim(std::string_view(lower).substr(0, lower.size() - unit.size())));
    if (count && *count > 0 && std::isfinite(*count * seconds)) return *count * seconds;
  }
  return std::nullopt;
}

}  // namespace heddle::sweep
