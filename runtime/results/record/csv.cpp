#include "support/csv.hpp"
#include "runtime/energy/model.hpp"

#include <fmt/format.h>

#include "runtime/kernel_name.hpp"
#include "runtime/results/record/energy_figures.hpp"
#include "runtime/results/record/figures.hpp"
#include "runtime/results/record/record.hpp"
#include "runtime/results/record/sampled.hpp"
#include "runtime/results/record/totals.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

using Cells = std::vector<std::string>;

std::string dimensions(Dim3 size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

/// Histograms are left to the JSON record: one of them alone has a thousand bins.
std::vector<Figure> scalars(const Statistics& statistics) {
  std::vector<Figure> all = figures(statistics);
  std::erase_if(
      all, [](const Figure& figure) { return std::holds_alternative<Figure::Bins>(figure.value); });
  return all;
}

void add_names(Cells& header, const Statistics& statistics) {
  for (const Figure& figure : scalars(statistics)) header.emplace_back(figure.name);
}

void add_values(Cells& row, const Statistics& statistics) {
  for (const Figure& figure : scalars(statistics)) {
    const auto* count = std::get_if<uint64_t>(&figure.value);
    row.push_back(count != nullptr ? std::to_string(*count)
                                   : fmt::format("{}", std::get<double>(figure.value)));
  }
}

void add_names(Cells& header, const std::vector<EnergyFigure>& energy) {
  for (const EnergyFigure& figure : energy) header.push_back(figure.name);
}

void add_values(Cells& row, const std::vector<EnergyFigure>& energy) {
  for (const EnergyFigure& figure : energy)
    row.push_back(std::visit([](auto value) { return fmt::format("{}", value); }, figure.value));
}

std::string is_estimate(const Statistics& statistics) {
  return fmt::to_string(has_estimate(statistics));
}

Cells row_of(const Record& record, const RecordedLaunch& launch, uint64_t number) {
  Cells row = {std::to_string(number),
               short_name(launch.program->signature.name),
               std::string(name(launch.status)),
               dimensions(launch.grid),
               dimensions(launch.block),
               launch.timed ? "true" : "false",
               fmt::format("{}", launch.occupancy.fraction),
               std::string(name(launch.occupancy.limiter))};
  if (record.is_sampled) row.push_back(is_estimate(launch.statistics));
  add_values(row, launch.statistics);
  add_values(row, energy_figures(record, launch));
  return row;
}

}  // namespace

void write_csv(const std::string& path, const Record& record) {
  const Statistics total = record.sums.total();
  Cells header = {
      "launch",           "name", "status", "grid", "block", "timed", "occupancy.theoretical",
      "occupancy.limiter"};
  Cells last = {"total", record.target, std::string(name(judge(record).status))};
  last.resize(header.size());
  if (record.is_sampled) {
    header.emplace_back("estimated");
    last.push_back(is_estimate(total));
  }
  add_names(header, total);
  add_values(last, total);
  add_names(header, energy_figures(record));
  add_values(last, energy_figures(record));

  OutputFile file(path);
  file.write(csv_row(header));
  uint64_t number = 0;
  record.for_each_launch(
      [&](const RecordedLaunch& launch) { file.write(csv_row(row_of(record, launch, number++))); });
  file.write(csv_row(last));
  file.commit();
}

std::string to_csv(const Totals& totals, const Config& config) {
  const Verdict& verdict = totals.verdict;
  Cells header = {"status", "cause", "warnings", "processes"};
  Cells row = {std::string(verdict.status == Status::bad_input ? "error" : name(verdict.status)),
               verdict.cause, join(verdict.warnings, "; "), std::to_string(totals.processes)};
  if (totals.was_stopped) {
    header.emplace_back("stopped");
    row.emplace_back("true");
  }
  if (totals.is_sampled) {
    header.emplace_back("estimated");
    row.push_back(is_estimate(totals.counters));
  }
  add_names(header, totals.counters);
  add_values(row, totals.counters);
  if (totals.counters["cycles"] != 0) {
    const EnergyModel model(config);
    const auto energy = energy_figures(model.of(totals.counters), model.is_calibrated());
    add_names(header, energy);
    add_values(row, energy);
  }
  return csv_row(header) + csv_row(row);
}

}  // namespace heddle
