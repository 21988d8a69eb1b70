// The choice of the shuffle units' network.
#pragma once

#include <heddle/shuffle.hpp>

namespace heddle {

extern const ChoiceParameter kShuffleTopology;

}  // namespace heddle
