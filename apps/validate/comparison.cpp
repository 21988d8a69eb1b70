#include "apps/validate/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace heddle::validate {
namespace {

std::string figure(double value) { return fmt::format("{:.{}f}", value, value < 100 ? 1 : 0); }

const char* verdict(const Comparison::Row& row) {
  if (row.is_within_bound()) return "";
  return row.fails() ? "OUT" : "known";
}

std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char c : printable(text)) {
    escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return escaped;
}

constexpr int kWidth = 760;
constexpr int kMargin = 110;
constexpr int kRowHeight = 56;
constexpr int kTop = 34;
constexpr int kMaxError = 50;

double x_of(double error) {
  const double share =
      (std::clamp<double>(error, -kMaxError, kMaxError) + kMaxError) / kMaxError / 2;
  return kMargin + share * (kWidth - kMargin - 30);
}

std::string svg_row(const Comparison& comparison, int top) {
  std::string svg = fmt::format("<text x='10' y='{}'>{}</text>\n", top + kRowHeight / 2 + 4,
                                xml_text(shorten(comparison.config, 14)));
  for (size_t i = 0; i < comparison.rows.size(); ++i) {
    const Comparison::Row& row = comparison.rows[i];
    const double y = top + 8 + (kRowHeight - 16.0) * (i + 0.5) / comparison.rows.size();
    svg += fmt::format(
        "<circle cx='{:.1f}' cy='{:.1f}' r='3' {}><title>{} {:+.1f}%</title></circle>\n",
        x_of(row.error()), y,
        row.is_within_bound() ? "fill='#0072b2' opacity='0.7'" : "fill='none' stroke='#d55e00'",
        row.name, row.error());
  }
  return svg + fmt::format("<path d='M10 {} H{}' stroke='#ddd'/>\n", top + kRowHeight, kWidth - 30);
}

}  // namespace

std::string as_text(const Comparison& comparison) {
  constexpr auto kLine = "| {:<22} | {:<14} | {:>9} | {:>7} | {:>7} | {:>5} | {:<5} | {:>6} |\n";
  std::string text = fmt::format(fmt::runtime(kLine), shorten(comparison.config, 22), "Unit",
                                 "Simulated", "Real", "Error", "Bound", "Miss", "Source");
  text += fmt::format("|{0:-<24}|{0:-<16}|{0:-<10}:|{0:-<8}:|{0:-<8}:|{0:-<6}:|{0:-<7}|{0:-<7}:|\n",
                      "");
  std::set<size_t> cited;
  std::string misses;
  double total_error = 0;
  size_t within = 0;
  for (const Comparison::Row& row : comparison.rows) {
    text += fmt::format(fmt::runtime(kLine), row.name, row.unit, figure(row.simulated),
                        figure(row.real), fmt::format("{:+.1f}%", row.error()),
                        fmt::format("{}%", row.bound), verdict(row), row.source + 1);
    cited.insert(row.source);
    total_error += std::abs(row.error());
    within += row.is_within_bound() ? 1 : 0;
    if (!row.is_within_bound() && !row.fails()) {
      misses += fmt::format("- {}: {}\n", row.name, printable(row.known_miss));
    }
  }
  text += fmt::format("\n{} of {} within bounds; the mean absolute error is {:.1f}%.\n\n", within,
                      comparison.rows.size(), total_error / comparison.rows.size());
  for (const size_t source : cited) {
    text += fmt::format("- Source {}: {}\n", source + 1, printable(comparison.sources[source]));
  }
  return text + misses;
}

std::string as_svg(const std::vector<Comparison>& comparisons) {
  const int bottom = kTop + kRowHeight * static_cast<int>(comparisons.size());
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
      "font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n<text x='10' y='20'>Error "
      "of each microbenchmark against silicon. A ring is out of bounds; errors beyond {}% lie on "
      "the edge.</text>\n",
      kWidth, bottom + 28, kMaxError);
  for (int error = -kMaxError; error <= kMaxError; error += 10) {
    svg += fmt::format(
        "<path d='M{0} {1} V{2}' stroke='{3}'/><text x='{0}' y='{4}' "
        "text-anchor='middle'>{5:+}%</text>\n",
        x_of(error), kTop, bottom, error == 0 ? "#555" : "#ddd", bottom + 18, error);
  }
  for (size_t i = 0; i < comparisons.size(); ++i) {
    svg += svg_row(comparisons[i], kTop + kRowHeight * static_cast<int>(i));
  }
  return svg + "</svg>\n";
}

}  // namespace heddle::validate
