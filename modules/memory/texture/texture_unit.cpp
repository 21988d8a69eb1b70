#include "modules/memory/texture/texture_unit.hpp"

#include <algorithm>

#include "modules/memory/messages/pending_access.hpp"

namespace heddle {
namespace {

// The sources of the defaults are in configs/v100.yaml.
const IntegerParameter kLanes{"texture.lanes",
                              4,
                              {1, kMaxLanes, IntegerParameter::kPowerOfTwo},
                              "lanes",
                              "Lanes for which the texture unit filters four texels in a cycle"};
const IntegerParameter kBytesPerLane{"texture.bytes_per_lane",
                                     8,
                                     {1, 16},
                                     "bytes",
                                     "The largest texel that the texture unit takes at full rate"};
const IntegerParameter kLatency{
    "texture.latency",
    44,
    {1, 100000},
    "cycles",
    "How much longer one thread's fetch from a texture takes than its load of the same bytes"};
const IntegerParameter kQueue{
    "texture.queue", 256, {1, 65536}, "lines", "Lines that the texture unit can hold"};

constexpr Cycle kLinkLatency = 1;

}  // namespace

TextureUnit::TextureUnit(const sc_core::sc_module_name& module_name, const Site& site)
    : Unit(module_name, site, Stage::cache),
      lanes_(config()[kLanes]),
      bytes_per_lane_(config()[kBytesPerLane]),
      latency_(config()[kLatency]) {}

LinkTiming TextureUnit::request_link(const Config& config) {
  return {.latency = kLinkLatency, .capacity = static_cast<uint32_t>(config[kQueue])};
}

void TextureUnit::tick(Cycle now) {
  stalls_.settle(now);
  Counter* obstacle = nullptr;
  for (; lines->ready(now); lines->pop(now)) {
    const TextureLine& line = lines->front();
    bill(line.request.access->message.account);
    const bool is_first = line.work.planes != 0;
    if (is_first && now < free_at_) {
      wake_from_tick(now, free_at_);
      break;
    }
    if (!requests->can_push(now)) {
      obstacle = &queue_stalls_;
      break;
    }
    if (is_first) start(line.work, now);
    sectors_ += sector_count(line.request.sectors);
    const Cycle last_cycle = std::max(free_at_ - 1, now);
    requests->push(now, line.request, last_cycle - now + latency_ - kLinkLatency);
  }
  stalls_.go_on_with(obstacle);
}

void TextureUnit::start(const TextureWork& work, Cycle now) {
  unsigned groups = 0;
  for (unsigned lane = 0; lane < kMaxLanes; lane += lanes_)
    groups += (work.lanes.bits() >> lane & low_bits(lanes_)) != 0 ? 1 : 0;
  const Cycle cycles =
      Cycle{groups} * work.planes * std::max<Cycle>(ceil_div(work.texel_bytes, bytes_per_lane_), 1);
  free_at_ = now + cycles;
  ++accesses_;
  busy_cycles_ += cycles;
}

}  // namespace heddle
