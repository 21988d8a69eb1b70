#include "runtime/sampling/drift.hpp"

#include <algorithm>
#include <cmath>

namespace heddle {

Estimate allow_for_drift(const Estimate& together, const LastWave& wave) {
  const double pace = std::min(1.0, wave.life_alone / wave.life_in_crowd);
  const double drift = 1 - std::pow(pace, wave.waves_before);
  // A wave takes no less than one block alone does. This is what that loses, in the mean over every
  // fullness.
  const double loss = pace * wave.life_alone / 2;
  const double change = drift * (wave.fullness * wave.life_in_crowd + loss - together.cycles);
  Estimate cost = together.scaled(1, 1 + change / together.cycles);
  cost.error += std::fabs(change) / 2;
  return cost;
}

}  // namespace heddle
