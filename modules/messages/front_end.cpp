#include "modules/messages/front_end.hpp"

namespace heddle {

unsigned streams_per_warp(const Config& config) {
  const auto policy = Registry<Reconvergence>::create(config[kReconvergencePolicy], config);
  return policy->issues_two_paths() ? 2 : 1;
}

}  // namespace heddle
