// Simulated figures beside real ones, and the ways to show them.
#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace heddle::validate {

struct Comparison {
  struct Row {
    std::string name;
    std::string unit;
    double simulated = 0;
    double real = 0;
    double bound = 0;  ///< In per cent, as the error is.
    size_t source = 0;
    std::string known_miss;

    double error() const { return 100 * (simulated / real - 1); }
    bool is_within_bound() const { return std::abs(error()) <= bound; }
    bool fails() const { return !is_within_bound() && known_miss.empty(); }
  };

  std::string config;
  std::vector<std::string> sources;
  std::vector<Row> rows;
};

/// A table that reads in a terminal and as Markdown, then the sources and the known misses.
std::string as_text(const Comparison& comparison);

/// Every figure's error, in a row for each config.
std::string as_svg(const std::vector<Comparison>& comparisons);

}  // namespace heddle::validate
