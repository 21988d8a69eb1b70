// How a launch of like blocks ends, once they have drifted apart.
//
// A trial of the last wave starts its blocks together, as if all earlier ones had ended together.
// That holds while blocks do not compete. Where they do, the favoured gain on the rest in every
// wave, until their starts are spread evenly and it no longer matters how full the last wave is.
#pragma once

#include <cstdint>

#include "runtime/sampling/estimate.hpp"

namespace heddle {

struct LastWave {
  uint64_t waves_before;
  double fullness;  ///< Its blocks over those of a whole wave.
  // A block's life in cycles: on an empty GPU, and on a full one.
  double life_alone;
  double life_in_crowd;
};

/// `together` is the cost that the trial found.
Estimate allow_for_drift(const Estimate& together, const LastWave& wave);

}  // namespace heddle
