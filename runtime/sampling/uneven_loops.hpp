// The cost of a launch whose blocks are one long loop, each with its own number of trips.
//
// Such a launch has few waves and never settles, so no stretch stands for it. Instead trials on one
// SM find how any number of blocks share it, and the dispatch of all blocks is replayed at those
// paces. A short trial of the whole GPU gives the counters, and shows that SMs hardly compete.
#pragma once

#include <optional>

#include "runtime/sampling/trial.hpp"

namespace heddle {

/// Nothing if the launch is not of that sort. It adds the operations that it runs to `timed`.
std::optional<Estimate> estimate_uneven_loops(const SurveyedLaunch& launch, uint64_t& timed);

}  // namespace heddle
