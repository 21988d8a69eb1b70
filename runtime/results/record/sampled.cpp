#include "runtime/results/record/sampled.hpp"

#include <fmt/format.h>

#include "runtime/results/record/figures.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

constexpr std::string_view kEstimatedLaunches = "sampled.estimated_launches";

}  // namespace

Sampled::Sampled(const Statistics& statistics)
    : cycles_low(static_cast<uint64_t>(metric(statistics, "sampled.cycles_low"))),
      cycles_high(static_cast<uint64_t>(metric(statistics, "sampled.cycles_high"))),
      timed_fraction(metric(statistics, "sampled.timed_fraction")),
      estimated_launches(statistics[kEstimatedLaunches]) {}

bool has_estimate(const Statistics& statistics) { return statistics[kEstimatedLaunches] != 0; }

std::string Sampled::interval() const {
  return fmt::format("between {} and {}", format_count(cycles_low), format_count(cycles_high));
}

std::string Sampled::account() const {
  return fmt::format("{} cycles, from timing {} of the work", interval(),
                     format_percent(timed_fraction));
}

}  // namespace heddle
