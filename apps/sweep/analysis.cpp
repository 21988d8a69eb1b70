#include "apps/sweep/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "runtime/hardware_cost.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

constexpr size_t kMostRows = 12;
constexpr size_t kMostWorkloadColumns = 8;
constexpr size_t kMostLevels = 8;

using Cells = std::vector<std::string>;

class GeometricMean {
 public:
  void add(double value) {
    log_sum_ += std::log(value);
    ++count_;
  }
  size_t count() const { return count_; }
  double value() const { return std::exp(log_sum_ / static_cast<double>(count_)); }

 private:
  double log_sum_ = 0;
  size_t count_ = 0;
};

/// A point over all workloads.
struct Score {
  size_t point = 0;
  GeometricMean speedup;
  GeometricMean cycles;
  std::map<size_t, double> by_subject;
};

std::string times(double speedup) { return fmt::format("{:.3f}", speedup); }

class Analysis {
 public:
  Analysis(const Plan& plan, const std::vector<RunResult>& results)
      : plan_(plan), space_(plan.sweep().space), scores_(plan.points().size()) {
    for (size_t i = 0; i < results.size(); ++i) {
      if (results[i].speedup == 0) continue;
      Score& score = scores_[plan.runs()[i].point];
      score.point = plan.runs()[i].point;
      score.speedup.add(results[i].speedup);
      score.cycles.add(results[i].cycles);
      score.by_subject[plan.runs()[i].subject] = results[i].speedup;
    }
    // Means over different workloads do not compare, so a point must have all of the baseline's.
    const size_t subjects = scores_[plan.baseline()].speedup.count();
    unranked_ = std::erase_if(scores_, [&](const Score& score) {
      return subjects == 0 || score.speedup.count() != subjects;
    });
    std::stable_sort(scores_.begin(), scores_.end(), [](const Score& a, const Score& b) {
      return a.speedup.value() > b.speedup.value();
    });
  }

  std::string text() const {
    if (scores_.size() < 2) return "";
    return ranking() + effects() + pareto_front();
  }

 private:
  /// The cells of the dimensions that vary: their names if `score` is null.
  Cells coordinates(const Score* score) const {
    Cells cells;
    for (size_t d = 0; d < space_.dimensions.size(); ++d) {
      const Dimension& dimension = space_.dimensions[d];
      if (dimension.levels.size() == 1) continue;
      const Cells& part = score == nullptr
                              ? dimension.columns
                              : dimension.levels[plan_.points()[score->point][d]].labels;
      cells.insert(cells.end(), part.begin(), part.end());
    }
    return cells;
  }

  Table table_of_points(const Cells& more_columns) const {
    Cells header = coordinates(nullptr);
    Table table(std::string(header.size(), 'l'));
    header.insert(header.end(), more_columns.begin(), more_columns.end());
    table.add(header);
    return table;
  }

  std::string ranking() const {
    const bool itemised = scores_[0].by_subject.size() <= kMostWorkloadColumns;
    Cells columns;
    for (const auto& [subject, speedup] : scores_[0].by_subject) {
      if (itemised) columns.push_back(shorten(plan_.sweep().subjects[subject].name, 16));
    }
    columns.emplace_back("geomean");
    Table table = table_of_points(columns);
    for (size_t i = 0; i < std::min(scores_.size(), kMostRows); ++i) {
      Cells row = coordinates(&scores_[i]);
      for (const auto& [subject, speedup] : scores_[i].by_subject) {
        if (itemised) row.push_back(times(speedup));
      }
      row.push_back(times(scores_[i].speedup.value()));
      table.add(row);
    }
    if (scores_.size() > kMostRows) table.add({"..."});
    return fmt::format(
        "\nBest points, by speed-up over the baseline {}\n{}{}",
        printable(space_.describe(plan_.points()[plan_.baseline()])), table.text(),
        unranked_ == 0 ? ""
                       : fmt::format("  Not ranked, for want of a result on some workload: {}\n",
                                     format_count(unranked_, "point")));
  }

  std::string effects() const {
    Table table("llr");
    for (size_t d = 0; d < space_.dimensions.size(); ++d) {
      const Dimension& dimension = space_.dimensions[d];
      std::map<uint32_t, GeometricMean> means;
      for (const Score& score : scores_)
        means[plan_.points()[score.point][d]].add(score.speedup.value());
      if (means.size() < 2) continue;
      std::vector<std::pair<uint32_t, GeometricMean>> levels(means.begin(), means.end());
      std::string name = join(dimension.columns, ", ");
      // A long axis is shown at evenly spaced levels, its ends among them.
      const size_t shown = std::min(levels.size(), kMostLevels);
      for (size_t i = 0; i < shown; ++i) {
        const auto& [level, mean] = levels[i * (levels.size() - 1) / (shown - 1)];
        table.add({std::exchange(name, ""), join(dimension.levels[level].labels, ", "),
                   times(mean.value())});
      }
    }
    return "\nEffect of each axis: geomean speed-up of the points with each value\n" + table.text();
  }

  /// The cost that the sweep names, or else the first that differs between points.
  std::optional<size_t> chosen_cost(const std::vector<std::vector<uint64_t>>& costs) const {
    const auto& names = hardware_cost_names();
    for (size_t c = 0; c < names.size(); ++c) {
      const auto differs = [&](const auto& other) { return other[c] != costs[0][c]; };
      const std::string& wanted = plan_.sweep().cost;
      if (wanted.empty() ? std::any_of(costs.begin(), costs.end(), differs) : wanted == names[c])
        return c;
    }
    return std::nullopt;
  }

  std::string pareto_front() const {
    std::vector<std::vector<uint64_t>> costs;
    costs.reserve(scores_.size());
    for (const Score& score : scores_)
      costs.push_back(hardware_costs(space_.config(plan_.points()[score.point])));
    const std::optional<size_t> cost = chosen_cost(costs);
    if (!cost) return "";
    std::map<uint64_t, const Score*> fastest;  // At each cost. The scores are in order of speed.
    for (size_t i = 0; i < scores_.size(); ++i) fastest.emplace(costs[i][*cost], &scores_[i]);

    Table table = table_of_points({hardware_cost_names()[*cost], "cycles", "speed-up"});
    double best = 0;
    for (const auto& [amount, score] : fastest) {
      if (score->speedup.value() <= best) continue;
      best = score->speedup.value();
      Cells row = coordinates(score);
      row.insert(row.end(), {format_count(amount),
                             format_count(std::llround(score->cycles.value())), times(best)});
      table.add(row);
    }
    return "\nPareto front: no other point is both as cheap and as fast (geomean cycles)\n" +
           table.text();
  }

  const Plan& plan_;
  const Space& space_;
  std::vector<Score> scores_;  ///< Fastest first.
  size_t unranked_ = 0;
};

}  // namespace

std::string analyse(const Plan& plan, const std::vector<RunResult>& results) {
  return Analysis(plan, results).text();
}

std::vector<std::string> idle_axes(const Plan& plan, const std::vector<RunResult>& results) {
  const std::vector<Dimension>& dimensions = plan.sweep().space.dimensions;
  std::vector<std::string> idle;
  for (size_t d = 0; d < dimensions.size(); ++d) {
    if (dimensions[d].levels.size() == 1) continue;
    std::map<Point, const RunResult*> first;  // Among runs that differ only along this dimension.
    bool compared = false;
    bool differed = false;
    for (size_t i = 0; i < results.size() && !differed; ++i) {
      if (results[i].status == kPending) continue;
      Point others = plan.points()[plan.runs()[i].point];
      others[d] = plan.runs()[i].subject;
      const auto [earlier, is_new] = first.emplace(std::move(others), &results[i]);
      compared |= !is_new && results[i].cycles != 0;
      differed = earlier->second->cycles != results[i].cycles;
    }
    if (compared && !differed) idle.push_back(join(dimensions[d].columns, ", "));
  }
  return idle;
}

}  // namespace heddle::sweep
