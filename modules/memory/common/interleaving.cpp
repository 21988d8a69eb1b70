#include "modules/memory/common/interleaving.hpp"

#include <fmt/format.h>

namespace heddle {

const IntegerParameter kL2Slices{
    "l2.slices", 64, {1, 1024}, "slices", "Parts of the L2 cache, each with a port of its own"};
const IntegerParameter kDramChannels{
    "dram.channels", 64, {1, 1024}, "channels", "DRAM channels, each with a bus of its own"};

namespace {

const IntegerParameter kInterleave{"l2.interleave",
                                   1024,
                                   {kLineBytes, 1 << 20, IntegerParameter::kPowerOfTwo},
                                   "bytes",
                                   "Consecutive addresses that lie in the same slice"};
const FlagParameter kHash{
    "l2.hash_slices", true,
    "Hash addresses over the slices, so that power-of-two strides do not camp on one"};
const IntegerParameter kChannelsPerController{
    "dram.channels_per_controller",
    1,
    {1, 64},
    "channels",
    "Channels that neighbouring L2 slices share. Each of those slices reaches them all"};
const IntegerParameter kHashWindow{
    "dram.hash_window",
    1,
    {1, 1024, IntegerParameter::kPowerOfTwo},
    "chunks",
    "A controller's hash evens out only over a range that gives each channel this many chunks of "
    "l2.interleave bytes. Within one, a stream meets the channels at random"};
const IntegerParameter kPartitions{
    "l2.partitions",
    1,
    {1, 2},
    "partitions",
    "Halves of L2. An SM reaches only its own, which keeps copies of the other's lines"};

const ConfigRule kSlicesDivideAmongPartitions{[](const Config& config) {
  if (config[kL2Slices] % config[kPartitions] == 0) return;
  config.reject({&kL2Slices, &kPartitions},
                fmt::format("l2.slices ({}) must be a multiple of l2.partitions ({})",
                            config[kL2Slices], config[kPartitions]));
}};

const ConfigRule kSlicesDivideAmongChannels{[](const Config& config) {
  if (config[kL2Slices] % config[kDramChannels] == 0) return;
  config.reject({&kL2Slices, &kDramChannels},
                fmt::format("l2.slices ({}) must be a multiple of dram.channels ({}), so that "
                            "every channel has the same share of them",
                            config[kL2Slices], config[kDramChannels]));
}};

const ConfigRule kChannelsDivideAmongControllers{[](const Config& config) {
  if (config[kDramChannels] % config[kChannelsPerController] == 0) return;
  config.reject(
      {&kDramChannels, &kChannelsPerController},
      fmt::format("dram.channels ({}) must be a multiple of dram.channels_per_controller ({})",
                  config[kDramChannels], config[kChannelsPerController]));
}};

}  // namespace

Interleaving::Interleaving(const Config& config)
    : placement_(config),
      spread_(config[kL2Slices], config[kHash]),
      channels_(config[kChannelsPerController]),
      window_(config[kHashWindow]),
      partition_slices_(config[kL2Slices] / config[kPartitions]),
      slices_per_controller_(config[kL2Slices] / config[kDramChannels] * channels_.buckets()),
      chunk_shift_(std::countr_zero(config[kInterleave] / kLineBytes)) {}

}  // namespace heddle
