// The answers in a sweep's table: the best points, each axis's effect and the Pareto fronts. The
// terminal and the report's page both show these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "apps/sweep/measure.hpp"
#include "apps/sweep/result_table.hpp"

namespace heddle::sweep {

struct Analysis {
  explicit Analysis(const ResultTable& table);

  /// Around an amount of cycles. That of a mean is the mean of the ends.
  struct Interval {
    bool overlaps(const Interval& other) const { return low <= other.high && other.low <= high; }

    double low = 0;
    double high = 0;
  };

  /// A column whose cells vary, or several that move together.
  struct Axis {
    Cells columns;
    std::vector<Cells> levels{};
    /// For each level, the geometric mean of the amounts of its ranked points. Only points whose
    /// counterparts at the other levels are ranked count, unless the space `is_sample`.
    std::vector<std::optional<double>> means{};
    std::vector<Interval> intervals{};  ///< Of those means, if the analysis `has_intervals`.
    /// The worst level's mean over the best's; nothing if no two levels compare.
    std::optional<double> spread{};
    bool is_idle = false;  ///< Runs that differ only here exist, and all ended alike.
  };

  struct Point {
    size_t row = 0;                  ///< One of its rows.
    std::vector<uint32_t> levels{};  ///< By axis.
    std::vector<size_t> rows{};      ///< By workload,
    std::vector<double> amounts{};   ///< and their amounts of the measure.
    double mean = 0;                 ///< Geometric.
    Interval interval{};
  };

  /// A hardware cost, an energy, or an axis of numbers.
  struct Cost {
    std::string column;
    std::vector<double> amounts{};  ///< By ranked point: the geometric mean over the workloads.
    std::vector<std::vector<double>> amounts_by_workload{};  ///< Empty if they all have those.
    /// The ranked points that no other matches in cost and measure while beating in one, cheapest
    /// first.
    std::vector<size_t> front{};
    std::vector<std::vector<size_t>> front_by_workload{};
  };

  /// "warp.width=8 scheduler.policy=lrr".
  std::string describe(const ResultTable& table, size_t row) const;

  /// The geometric mean of a column over the point's rows, if each has a number above zero.
  static std::optional<double> mean_of(const Point& point, const Column& column);

  /// What points are ranked by: the sweep's choice, or cycles if the table lacks that.
  const Measure& measure;
  bool is_calibrated = true;   ///< No row's energy says otherwise.
  bool has_intervals = false;  ///< Points are ranked by cycles, and each has one.
  std::vector<Axis> axes;
  bool is_sample = false;  ///< The table has under half of the axes' combinations.
  Cells workloads;         ///< Those that the means cover.
  Cells left_out;          ///< Those with no result anywhere, or no row at the baseline.
  /// The points with a result on each of `workloads` and no failure elsewhere, the best first.
  std::vector<Point> ranked;
  size_t unranked = 0;
  std::optional<size_t> baseline;      ///< Among `ranked`.
  std::optional<size_t> baseline_row;  ///< Nothing if the table does not tell which point it is.
  std::vector<Cost> costs;
  /// The sweep's. Or else cycles, or where they rank, the first hardware cost that varies.
  std::optional<size_t> chosen_cost;
};

}  // namespace heddle::sweep
