#include "modules/messages/front_end.hpp"

#include <algorithm>

namespace heddle {

const IntegerParameter kFetchWidth{"fetch.width",
                                   4,
                                   {1, 64},
                                   "instructions",
                                   "Fetched for one warp in a cycle, within one cache line"};
const IntegerParameter kBufferEntries{"fetch.buffer_entries",
                                      8,
                                      {1, 1024},
                                      "instructions",
                                      "The size of each warp's instruction buffer"};

unsigned streams_per_warp(const Config& config) {
  const auto policy = Registry<Reconvergence>::create(config[kReconvergencePolicy], config);
  return policy->issues_two_paths() ? 2 : 1;
}

unsigned bundle_size(const Config& config) {
  return std::min(config[kFetchWidth], config[kBufferEntries]);
}

}  // namespace heddle
