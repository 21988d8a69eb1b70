#include "runtime/results/record/energy_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "runtime/energy/model.hpp"
#include "runtime/energy/text.hpp"
#include "runtime/results/record/record.hpp"
#include "runtime/results/record/sampled.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

/// As many as fit.
std::string largest_units(Energy energy, size_t width) {
  const double total = energy.joules();
  std::ranges::stable_sort(energy.by_unit, std::greater(), &Energy::Share::joules);
  std::string text;
  for (const auto& [unit, joules] : energy.by_unit) {
    const std::string part =
        fmt::format("{}{} {:.0f}%", text.empty() ? "" : ", ", unit, 100 * joules / total);
    if (joules == 0 || text.size() + part.size() > width) break;
    text += part;
  }
  return text;
}

std::string over_time(const RunTimeline& timeline) {
  constexpr size_t kParts = 12;
  std::vector<uint64_t> ends;
  std::vector<double> joules;
  for (const RunTimeline::Interval& interval : timeline.intervals()) {
    ends.push_back(interval.end);
    joules.push_back(std::accumulate(interval.joules.begin(), interval.joules.end(), 0.0));
  }
  return PowerOverTime(ends, joules, kParts).bars();
}

}  // namespace

std::vector<EnergyFigure> energy_figures(const Energy& energy, bool is_calibrated) {
  std::vector<EnergyFigure> all = {{"energy.joules", energy.joules()},
                                   {"energy.watts", energy.watts()},
                                   {"energy.delay_product", energy.joules() * energy.seconds},
                                   {"energy.calibrated", is_calibrated}};
  for (const auto& [unit, joules] : energy.by_unit)
    all.push_back({fmt::format("energy.by_unit.{}", unit), joules});
  for (size_t kind = 0; kind < kEnergyKinds.size(); ++kind)
    all.push_back({fmt::format("energy.by_kind.{}", kEnergyKinds[kind]), energy.by_kind[kind]});
  return all;
}

std::vector<EnergyFigure> energy_figures(const Record& record) {
  const EnergyModel* model = record.energy_model.get();
  if (model == nullptr) return {};
  return energy_figures(model->of(record.sums.total()), model->is_calibrated());
}

std::vector<EnergyFigure> energy_figures(const Record& record, const RecordedLaunch& launch) {
  const EnergyModel* model = record.energy_model.get();
  if (model == nullptr) return {};
  return energy_figures(launch.timed ? launch.energy : model->of(Statistics()),
                        model->is_calibrated());
}

std::string energy_summary(const Record& record, size_t width) {
  const Statistics total = record.sums.total();
  const Energy energy = record.energy_model->of(total);
  const std::string text =
      fmt::format("{}{} at {} {} ", has_estimate(total) ? "~" : "", format_si(energy.joules(), "J"),
                  format_si(energy.watts(), "W"), over_time(record.timeline));
  return text + largest_units(energy, width - std::min(width, display_width(text)));
}

}  // namespace heddle
