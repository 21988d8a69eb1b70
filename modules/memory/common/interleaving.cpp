#include "modules/memory/common/interleaving.hpp"

#include <fmt/core.h>

namespace heddle {

const IntegerParameter kL2Slices{
    "l2.slices", 64, {1, 1024}, "slices", "Parts of the L2 cache, each with a port of its own"};
const IntegerParameter kDramChannels{
    "dram.channels", 64, {1, 1024}, "channels", "DRAM channels, each behind as many L2 slices"};

namespace {

const IntegerParameter kInterleave{"l2.interleave",
                                   1024,
                                   {kLineBytes, 1 << 20, IntegerParameter::kPowerOfTwo},
                                   "bytes",
                                   "Consecutive addresses that lie in the same slice"};
const FlagParameter kHash{
    "l2.hash_slices", true,
    "Hash addresses over the slices, so that power-of-two strides do not camp on one"};

const ConfigRule kSlicesDivideAmongChannels{[](const Config& config) {
  if (config[kL2Slices] % config[kDramChannels] == 0) return;
  config.reject({&kL2Slices, &kDramChannels},
                fmt::format("l2.slices ({}) must be a multiple of dram.channels ({}), since every "
                            "slice belongs to one channel",
                            config[kL2Slices], config[kDramChannels]));
}};

}  // namespace

Interleaving::Interleaving(const Config& config)
    : spread_{static_cast<uint32_t>(config[kL2Slices]), config[kHash]},
      slices_per_channel_(config[kL2Slices] / config[kDramChannels]),
      chunk_shift_(std::countr_zero(config[kInterleave] / kLineBytes)) {}

}  // namespace heddle
