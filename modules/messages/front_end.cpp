#include "modules/messages/front_end.hpp"

#include <algorithm>

namespace heddle {
namespace {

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

}  // namespace

BufferShape::BufferShape(const Config& config)
    : entries(config[kBufferEntries]),
      bundle_size(std::min<unsigned>(config[kFetchWidth], entries)) {}

}  // namespace heddle
