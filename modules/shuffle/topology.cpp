#include "modules/shuffle/topology.hpp"

#include <algorithm>

#include "arch/program/widths.hpp"

namespace heddle {
namespace {

const IntegerParameter kLanes{"shuffle.lanes",
                              32,
                              {1, kMaxLanes, IntegerParameter::kPowerOfTwo},
                              "lanes",
                              "Words that a shuffle unit moves in a cycle"};

}  // namespace

const ChoiceParameter kShuffleTopology{"shuffle.topology", "crossbar",
                                       Registry<ShuffleTopology>::choices,
                                       "The network that moves words between lanes"};

NetworkSize NetworkSize::of(const Config& config) {
  const unsigned width = std::max(config[kWarpWidth], config[kLogicalWidth]);
  return {width, std::min<unsigned>(width, config[kLanes])};
}

}  // namespace heddle
