#include <algorithm>

#include "apps/cli/common_options.hpp"
#include "apps/validate/comparison.hpp"
#include "apps/validate/microbenchmarks/suite.hpp"
#include "apps/validate/references.hpp"
#include "apps/validate/simulated_target.hpp"
#include "runtime/bundled.hpp"
#include "runtime/config_file.hpp"
#include "runtime/exit_status.hpp"
#include "support/file.hpp"
#include "support/output_file.hpp"
#include "support/suggest.hpp"

namespace heddle::validate {
namespace {

using microbenchmarks::Benchmark;

std::string bundled_references(const std::string& config) {
  return data_directory() + "/microbenchmarks/references/" + config + ".yaml";
}

std::string references_for(const std::string& config, const cli::Arguments& arguments) {
  std::string name = arguments.value("against", config);
  if (file_exists(bundled_references(name))) return bundled_references(name);
  if (arguments.has("against")) return name;
  std::vector<std::string> presets = bundled_names(Bundle::config);
  std::erase_if(presets,
                [](const auto& preset) { return !file_exists(bundled_references(preset)); });
  throw InputError("no figures of a real GPU come with '" + config +
                   "'; give --against a file of them, or " + list_alternatives(presets));
}

/// One config, with all its inputs checked.
struct Job {
  Job(const std::string& config_name, const cli::Arguments& arguments)
      : name(config_name),
        config(load_config(config_name, arguments.values("set"))),
        benchmarks(microbenchmarks::suite()) {
    std::vector<std::string> names;
    names.reserve(benchmarks.size());
    for (const Benchmark& benchmark : benchmarks) names.push_back(benchmark.name);
    references = References::load(references_for(name, arguments), names);

    const std::string part = arguments.value("only");
    std::erase_if(benchmarks, [&](const Benchmark& benchmark) {
      return !references.figures.contains(benchmark.name) ||
             benchmark.name.find(part) == std::string::npos ||
             (arguments.has("quick") && !benchmark.is_quick);
    });
    if (benchmarks.empty()) {
      throw InputError("none of the chosen microbenchmarks has a figure to compare '" + name +
                       "' with" + did_you_mean(part, names));
    }
  }

  Comparison run(unsigned threads) const {
    Comparison comparison{name, references.sources, {}};
    for (const Benchmark& benchmark : benchmarks) {
      const References::Figure& real = references.figures.at(benchmark.name);
      const bool is_latency = benchmark.kind == Benchmark::Kind::latency;
      SimulatedTarget target(config, threads);
      comparison.rows.push_back({benchmark.name, benchmark.unit, benchmark.measure(target),
                                 real.value,
                                 is_latency ? references.latency_bound : references.rate_bound,
                                 real.source, real.known_miss});
    }
    return comparison;
  }

  std::string name;
  Config config = Config::defaults();
  std::vector<Benchmark> benchmarks;
  References references;
};

int validate(const cli::Arguments& arguments) {
  std::vector<std::string> names = arguments.operands;
  if (arguments.has("config") || names.empty()) {
    names.push_back(arguments.value("config", kDefaultConfig));
  }
  const unsigned threads = cli::read_threads_option(arguments);
  std::vector<Job> jobs;
  jobs.reserve(names.size());
  for (const std::string& name : names) jobs.emplace_back(name, arguments);
  if (arguments.has("plot")) {
    names.push_back(arguments.value("against"));
    check_not_an_input("--plot", arguments.value("plot"), names);
    check_writable(arguments.value("plot"));
  }

  std::vector<Comparison> comparisons;
  bool failed = false;
  for (const Job& job : jobs) {
    const Comparison& comparison = comparisons.emplace_back(job.run(threads));
    cli::print((comparisons.size() > 1 ? "\n" : "") + as_text(comparison));
    failed |= std::any_of(comparison.rows.begin(), comparison.rows.end(),
                          [](const Comparison::Row& row) { return row.fails(); });
  }
  if (arguments.has("plot")) write_file(arguments.value("plot"), as_svg(comparisons));
  return failed ? kExitFailed : kExitOk;
}

const cli::Command::Add kValidate{{
    .name = "validate",
    .usage = "[NAME|FILE]... [options]",
    .summary = "Compare configs with real GPUs on the microbenchmarks",
    .details = R"(
Runs each microbenchmark for which there is a figure from the real GPU, and prints both with the
error. The status is 1 if one is out of bounds and not a known miss.

  heddle validate v100 t4 --quick
  heddle validate mine.yaml --against measured.yaml --only latency)",
    .options = {cli::kConfigOption,
                cli::kSetOption,
                cli::kPluginOption,
                cli::kThreadsOption,
                {"against", "NAME|FILE", "The real figures; by default those of the same name"},
                {"quick", nullptr, "Leave out the microbenchmarks that take seconds"},
                {"only", "TEXT", "Run those whose name contains TEXT"},
                {"plot", "FILE", "Draw the errors as SVG"}},
    .max_operands = cli::Command::kAny,
    .run = validate,
}};

}  // namespace
}  // namespace heddle::validate
