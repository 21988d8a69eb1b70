#include "apps/sweep/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "apps/sweep/analysis.hpp"
#include "runtime/energy/energy.hpp"
#include "support/number.hpp"
#include "support/output_file.hpp"
#include "support/table.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

constexpr size_t kMostMessages = 10;
constexpr size_t kMostBestPoints = 12;
constexpr size_t kMostRows = 32;
constexpr size_t kMostWorkloadColumns = 8;

std::string and_more(size_t total, size_t shown, const char* noun) {
  if (total <= shown) return "";
  return fmt::format("  ... and {}; 'heddle report' shows all\n",
                     format_count(total - shown, fmt::format("more {}", noun)));
}

/// Whether all the axis's intervals overlap.
bool is_within_noise(const Analysis::Axis& axis) {
  Analysis::Interval common{0, INFINITY};
  for (size_t level = 0; level < axis.intervals.size(); ++level) {
    if (!axis.means[level]) continue;
    common = {std::max(common.low, axis.intervals[level].low),
              std::min(common.high, axis.intervals[level].high)};
  }
  return !axis.intervals.empty() && common.low <= common.high;
}

class Summary {
 public:
  explicit Summary(const ResultTable& table) : table_(table), analysis_(table) {
    for (const Analysis::Axis& axis : analysis_.axes)
      columns_.insert(columns_.end(), axis.columns.begin(), axis.columns.end());
    for (size_t row = 0; row < table.size(); ++row) {
      if (is_estimate(row)) estimated_.emplace(table["workload"][row]);
    }
  }

  void print_failures() const {
    size_t failures = 0;
    for (size_t row = 0; row < table_.size(); ++row) {
      const std::string_view status = table_["status"][row];
      const std::string_view cause = table_["cause"][row];
      if (status == "ok" || (status == kPending && cause.empty())) continue;
      if (++failures <= kMostMessages)
        print_message(status, fmt::format("{}: {}", name_of(row), cause));
    }
    print_rest(failures, "failed", "cause");
  }

  void print_warnings() const {
    std::map<std::string_view, size_t> counts;
    const Column& warnings = table_["warnings"];
    for (size_t row = 0; row < table_.size(); ++row) ++counts[warnings[row]];
    counts.erase("");
    size_t kinds = 0;
    for (size_t row = 0; row < table_.size(); ++row) {
      const auto count = counts.extract(warnings[row]);
      if (count.empty() || ++kinds > kMostMessages) continue;
      const size_t others = count.mapped() - 1;
      print_message("warning",
                    fmt::format("{}{}: {}", name_of(row),
                                others == 0 ? "" : " and " + format_count(others, "more run"),
                                warnings[row]));
    }
    print_rest(kinds, "warning", "warnings");
    for (const Analysis::Axis& axis : analysis_.axes) {
      if (!axis.is_idle) continue;
      print_message("warning",
                    fmt::format("the axis '{}' changed nothing: every value gave the same {}",
                                join(axis.columns, ", "), measure().noun));
    }
    if (const Measure* asked = find_measure(table_.about.rank);
        asked != nullptr && asked != &measure() && !analysis_.ranked.empty()) {
      print_message(
          "warning",
          fmt::format("the table has no column '{}', so it is ranked by cycles", asked->column));
    }
    if (column_of_cost(table_.about.cost) == measure().column && analysis_.chosen_cost) {
      print_message("warning",
                    fmt::format("the points are ranked by {}, so the front has another cost",
                                measure().noun));
    }
  }

  std::string answers() const {
    if (analysis_.workloads.empty()) return "";
    if (analysis_.axes.empty()) return lone_point();
    if (analysis_.ranked.size() < 2) return "\nToo few points have results to compare.\n" + gaps();
    return ranking() + certainty() + gaps() + energy_and_area() + effects() + pareto_front();
  }

 private:
  static void print_rest(size_t total, const char* label, const char* column) {
    if (total <= kMostMessages) return;
    print_message(label, fmt::format("{} more are in the table's column '{}'",
                                     format_count(total - kMostMessages), column));
  }

  std::string name_of(size_t row) const {
    return fmt::format("{} at {}", table_["workload"][row], analysis_.describe(table_, row));
  }

  const Measure& measure() const { return analysis_.measure; }

  const Analysis::Point* baseline() const {
    return analysis_.baseline ? &analysis_.ranked[*analysis_.baseline] : nullptr;
  }

  bool is_estimate(size_t row) const { return parse_flag(table_[kEstimated][row]).value_or(false); }

  /// "~" if the column's figures on the workload, or their mean, rest on sampled runs.
  std::string about(std::string_view column, std::optional<size_t> workload = std::nullopt) const {
    const auto is_sampled = [&](const std::string& name) { return estimated_.contains(name); };
    const bool is_marked = workload ? is_sampled(analysis_.workloads[*workload])
                                    : std::ranges::any_of(analysis_.workloads, is_sampled);
    return is_marked && !column.starts_with("cost.") ? "~" : "";
  }

  /// A gain, or the amount if there is no baseline. The default is the mean over workloads.
  std::string bare_figure(double amount, std::optional<size_t> workload = std::nullopt) const {
    if (baseline() == nullptr) return format_amount(measure().column, amount);
    return fmt::format("{:.3f}",
                       (workload ? baseline()->amounts[*workload] : baseline()->mean) / amount);
  }

  std::string figure(double amount, std::optional<size_t> workload = std::nullopt) const {
    return about(measure().column, workload) + bare_figure(amount, workload);
  }

  std::string mean_amount(std::string_view column, double amount) const {
    return about(column) + format_amount(column, amount);
  }

  /// More cycles are less of a gain.
  std::string range(Analysis::Interval interval) const {
    if (baseline() != nullptr) std::swap(interval.low, interval.high);
    return fmt::format("{} to {}", bare_figure(interval.low), bare_figure(interval.high));
  }

  size_t best_points() const { return std::min(analysis_.ranked.size(), kMostBestPoints); }

  /// Those of the best points and the baseline from which the point cannot be told.
  Cells rivals_of(size_t point) const {
    const auto overlaps = [&](size_t other) {
      return other != point &&
             analysis_.ranked[other].interval.overlaps(analysis_.ranked[point].interval);
    };
    Cells places;
    for (size_t other = 0; other < best_points(); ++other) {
      if (overlaps(other)) places.push_back(fmt::format("#{}", other + 1));
    }
    if (analysis_.baseline >= best_points() && overlaps(*analysis_.baseline))
      places.emplace_back("baseline");
    return places;
  }

  std::string certainty() const {
    std::string text;
    if (analysis_.has_intervals) {
      bool any = false;
      for (size_t point = 0; point < best_points(); ++point) any |= !rivals_of(point).empty();
      text = any ? "  Points whose intervals overlap cannot be told apart.\n"
                 : "  No two of these intervals overlap.\n";
    }
    return about(measure().column).empty() ? text
                                           : text + "  ~ marks an estimate, from sampled runs.\n";
  }

  /// With nothing to compare, the intervals are the answer.
  std::string lone_point() const {
    if (!table_.has(kCyclesLow)) return "";
    Table table("lrrl");
    table.add({"workload", "cycles", "interval"});
    for (size_t row = 0; row < std::min(table_.size(), kMostRows); ++row) {
      if (table_["status"][row] != "ok") continue;
      const auto cycles = [&](const char* column) {
        return format_amount(kCycles.column, table_[column].number(row).value_or(0));
      };
      table.add({printable(table_["workload"][row]), cycles(kCycles.column),
                 cycles(kCyclesLow) + " to " + cycles(kCyclesHigh),
                 is_estimate(row) ? "an estimate" : ""});
    }
    return "\n" + table.text() + and_more(table_.size(), kMostRows, "workload");
  }

  Table table_of_points(const Cells& more_columns) const {
    Cells header = columns_;
    header.insert(header.end(), more_columns.begin(), more_columns.end());
    Table table(std::string(columns_.size(), 'l'));
    table.add(header);
    return table;
  }

  std::string ranking_title() const {
    const std::optional<size_t> row = analysis_.baseline_row;
    const std::string name = row ? " " + printable(analysis_.describe(table_, *row)) : "";
    return baseline() != nullptr
               ? fmt::format("{} over the baseline{}", measure().gain, name)
               : fmt::format("{}, since the baseline{} is not ranked", measure().noun, name);
  }

  std::string ranking() const {
    const size_t itemised =
        analysis_.workloads.size() <= kMostWorkloadColumns ? analysis_.workloads.size() : 0;
    Cells columns;
    for (size_t w = 0; w < itemised; ++w) columns.push_back(shorten(analysis_.workloads[w], 16));
    columns.emplace_back("geomean");
    if (analysis_.has_intervals) columns.insert(columns.end(), {"interval", "place", "overlaps"});
    Table table = table_of_points(columns);
    for (size_t i = 0; i < best_points(); ++i) {
      const Analysis::Point& point = analysis_.ranked[i];
      Cells row = table_.cells(point.row, columns_);
      for (size_t w = 0; w < itemised; ++w) row.push_back(figure(point.amounts[w], w));
      row.push_back(figure(point.mean));
      if (analysis_.has_intervals)
        row.insert(row.end(),
                   {range(point.interval), fmt::format("#{}", i + 1), join(rivals_of(i), " ")});
      table.add(row);
    }
    return fmt::format("\nBest points, by {}\n{}{}", ranking_title(), table.text(),
                       and_more(analysis_.ranked.size(), kMostBestPoints, "point"));
  }

  std::string gaps() const {
    std::string text;
    if (analysis_.unranked != 0) {
      text += fmt::format("  Not ranked, for want of a result on some workload: {}\n",
                          format_count(analysis_.unranked, "point"));
    }
    if (!analysis_.left_out.empty()) {
      text += fmt::format("  Left out, for want of a result at the baseline: {}\n",
                          printable(join(analysis_.left_out, ", ")));
    }
    return text;
  }

  std::string effects() const {
    Table table("llr");
    for (const Analysis::Axis& axis : analysis_.axes) {
      std::string name = join(axis.columns, ", ");
      // A long axis is shown at evenly spaced levels, its ends among them.
      const size_t levels = axis.levels.size();
      const size_t shown = std::min(levels, kMostRows);
      for (size_t i = 0; i < shown; ++i) {
        const size_t level = i * (levels - 1) / (shown - 1);
        table.add(
            {std::exchange(name, ""), join(axis.levels[level], ", "),
             axis.means[level] ? figure(*axis.means[level]) : "not compared",
             axis.means[level] && analysis_.has_intervals ? range(axis.intervals[level]) : ""});
      }
      if (is_within_noise(axis)) table.add({"", "(cannot be told apart)"});
      if (shown < levels)
        table.add({"", fmt::format("({} of {} values)", shown, format_count(levels))});
    }
    return fmt::format("\nEffect of each axis: geomean {} of the points with each value{}\n{}",
                       baseline() != nullptr ? measure().gain : measure().noun,
                       analysis_.is_sample ? ", which differ in the other axes too" : "",
                       table.text());
  }

  std::string energy_and_area() const {
    Table table = table_of_points({"energy", "energy x delay", "area"});
    for (size_t i = 0; i < best_points(); ++i) {
      const Analysis::Point& point = analysis_.ranked[i];
      Cells row = table_.cells(point.row, columns_);
      for (const Measure& shown : std::span(kMeasures).subspan(1)) {
        const std::optional<double> mean = Analysis::mean_of(point, table_[shown.column]);
        if (!mean) return "";
        row.push_back(mean_amount(shown.column, *mean));
      }
      table.add(row);
    }
    return fmt::format("\nTheir geomean energy{}, and estimated area over the preset's\n{}",
                       analysis_.is_calibrated ? "" : fmt::format(" ({})", kNotCalibrated),
                       table.text());
  }

  std::string pareto_front() const {
    if (!analysis_.chosen_cost) return "";
    const Analysis::Cost& cost = analysis_.costs[*analysis_.chosen_cost];
    Cells columns = {cost.column.substr(cost.column.find('.') + 1), measure().name};
    if (baseline() != nullptr) columns.emplace_back(measure().gain);
    Table table = table_of_points(columns);
    for (size_t i = 0; i < std::min(cost.front.size(), kMostRows); ++i) {
      const Analysis::Point& point = analysis_.ranked[cost.front[i]];
      Cells row = table_.cells(point.row, columns_);
      row.insert(row.end(), {mean_amount(cost.column, cost.amounts[cost.front[i]]),
                             mean_amount(measure().column, point.mean)});
      if (baseline() != nullptr) row.push_back(figure(point.mean));
      table.add(row);
    }
    return fmt::format("\nPareto front: no other point is {}\n",
                       &measure() == &kCycles ? "cheaper and as fast, or faster and as cheap"
                                              : "better in one and as good in the other") +
           table.text() + and_more(cost.front.size(), kMostRows, "point");
  }

  const ResultTable& table_;
  Analysis analysis_;
  Cells columns_;                    ///< Of all axes.
  std::set<std::string> estimated_;  ///< The workloads that were sampled.
};

std::string tally(const Column& status, size_t rows) {
  std::map<std::string_view, size_t> counts;
  for (size_t row = 0; row < rows; ++row) ++counts[status[row]];
  Cells parts;
  for (const auto& [name, count] : counts)
    parts.push_back(fmt::format("{} {}", format_count(count), name));
  return join(parts, ", ");
}

std::string stops(const ResultTable& table) {
  std::set<std::string> names;
  for (size_t row = 0; row < table.size(); ++row) {
    if (!table[kStopped][row].empty()) names.emplace(table["workload"][row]);
  }
  if (names.empty()) return "";
  return fmt::format("\nStopped early, with no answer checked: {}\n",
                     printable(join({names.begin(), names.end()}, ", ")));
}

}  // namespace

void print_summary(const ResultTable& table, const std::string& path) {
  const Summary summary(table);
  summary.print_failures();
  summary.print_warnings();
  write_file("-", fmt::format("{}{}\n{}; the table is {}\n", summary.answers(), stops(table),
                              printable(tally(table["status"], table.size())), printable(path)));
}

}  // namespace heddle::sweep
