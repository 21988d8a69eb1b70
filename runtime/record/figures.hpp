// The counters and metrics of a launch or a run as one list, from which every output is written.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "support/statistics.hpp"

namespace heddle {

/// In a functional run those that need timing are zero.
inline constexpr std::array<std::string_view, 6> kCountersOfEveryRun = {"cycles",
                                                                        "launch_cycles",
                                                                        "warp_instructions",
                                                                        "thread_instructions",
                                                                        "issue_slots.total",
                                                                        "issue_slots.issued"};

struct Figure {
  std::string_view name;
  std::variant<uint64_t, double, std::vector<uint64_t>> value;  ///< Counter, metric or histogram.
};

/// The counters of every run come first, then other undotted names, then the rest by name.
std::vector<Figure> figures(const Statistics& statistics);

/// `part` with a zero for each counter and bin that only `whole` has.
Statistics padded_like(const Statistics& whole, const Statistics& part);

}  // namespace heddle
