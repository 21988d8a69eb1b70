#include "apps/sweep/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/hardware_cost.hpp"
#include "support/csv.hpp"
#include "support/number.hpp"
#include "support/output_file.hpp"

namespace heddle::sweep {
namespace {

using Cells = std::vector<std::string>;

/// The figures that any run has, in the order in which they first appear.
struct FigureColumns {
  void add(const std::string& name) {
    if (positions.emplace(name, names.size()).second) names.push_back(name);
  }

  Cells cells(const Outcome& outcome) const {
    Cells row(names.size());
    for (const auto& [name, text] : outcome.figures) {
      if (const auto found = positions.find(name); found != positions.end())
        row[found->second] = text;
    }
    return row;
  }

  Cells names;
  std::map<std::string, size_t> positions;
};

void append(Cells& row, const Cells& more) { row.insert(row.end(), more.begin(), more.end()); }

void add_speedups(const Plan& plan, std::vector<RunResult>& results) {
  std::vector<double> baseline(plan.sweep().subjects.size());
  for (size_t i = 0; i < results.size(); ++i) {
    if (plan.runs()[i].point == plan.baseline())
      baseline[plan.runs()[i].subject] = results[i].cycles;
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].cycles > 0)
      results[i].speedup = baseline[plan.runs()[i].subject] / results[i].cycles;
  }
}

Cells header(const Plan& plan, const FigureColumns& figures) {
  Cells row = {"workload"};
  append(row, plan.sweep().space.columns());
  append(row, {"status", "cause", "speedup"});
  for (const std::string& name : figures.names) {
    // A counter may have the name of the parameter that it measures.
    row.push_back(std::find(row.begin(), row.end(), name) == row.end() ? name : "measured." + name);
  }
  for (const std::string& name : hardware_cost_names()) row.push_back("cost." + name);
  row.emplace_back("record");
  return row;
}

}  // namespace

std::vector<RunResult> write_results(const Plan& plan, const Store& store) {
  // Of two shards that end together, the one that writes last has then seen the other's runs.
  const Store::Lock lock(store);
  const Space& space = plan.sweep().space;
  FigureColumns figures;
  figures.add("cycles");
  std::vector<RunResult> results;
  for (const Run& run : plan.runs()) {
    const Outcome outcome = store.find(run.key).value_or(Outcome{kPending});
    for (const auto& [name, text] : outcome.figures) figures.add(name);
    results.push_back(
        {outcome.status, outcome.cause, parse_real(outcome.figure("cycles")).value_or(0)});
  }
  add_speedups(plan, results);

  // The outcomes are read again rather than kept, which would take many times the table's size.
  std::string table = csv_row(header(plan, figures));
  for (size_t i = 0; i < results.size(); ++i) {
    const Run& run = plan.runs()[i];
    const RunResult& result = results[i];
    const Point& point = plan.points()[run.point];
    Cells row = {plan.sweep().subjects[run.subject].name};
    append(row, space.labels(point));
    append(row, {result.status, result.cause,
                 result.speedup == 0 ? "" : fmt::format("{}", result.speedup)});
    append(row, figures.cells(result.status == "ok" ? store.find(run.key).value_or(Outcome{})
                                                    : Outcome{}));
    for (const uint64_t cost : hardware_costs(space.config(point)))
      row.push_back(std::to_string(cost));
    row.push_back(result.status == kPending ? "" : store.record_of(run.key));
    table += csv_row(row);
  }
  write_file(store.directory() + "/results.csv", table);
  return results;
}

}  // namespace heddle::sweep
