#include "modules/gpu/timeline.hpp"

#include <functional>
#include <utility>

namespace heddle {
namespace {

using Sample = Timeline::Sample;

void combine(Sample& into, const Sample& other, const auto& operation) {
#pragma GCC unroll 16
  for (const auto count :
       {&Sample::issued, &Sample::warp_cycles, &Sample::slot_cycles, &Sample::l2_sectors,
        &Sample::dram_sectors, &Sample::dram_written_sectors, &Sample::l1_lookups, &Sample::l1_hits,
        &Sample::l2_lookups, &Sample::l2_hits}) {
    into.*count = operation(into.*count, other.*count);
  }
#pragma GCC unroll 32
  for (size_t i = 0; i < kStallCount; ++i)
    into.stalls[i] = operation(into.stalls[i], other.stalls[i]);
}

}  // namespace

void Sample::operator+=(const Sample& other) { combine(*this, other, std::plus()); }
void Sample::operator-=(const Sample& other) { combine(*this, other, std::minus()); }

void TimelineRecorder::add(const Timeline::Sample& totals) {
  constexpr size_t kMostSamples = 96;
  totals_.push_back(totals);
  if (totals_.size() < kMostSamples) return;
  for (size_t i = 0; i < kMostSamples / 2; ++i) totals_[i] = totals_[2 * i + 1];
  totals_.resize(kMostSamples / 2);
  interval_ *= 2;
}

void TimelineRecorder::finish(const Timeline::Sample& totals) {
  if (totals.end > (totals_.empty() ? 0 : totals_.back().end)) totals_.push_back(totals);
}

Timeline TimelineRecorder::take() {
  Timeline timeline{std::exchange(totals_, {})};
  for (size_t i = timeline.samples.size(); i-- > 1;) timeline.samples[i] -= timeline.samples[i - 1];
  return timeline;
}

}  // namespace heddle
