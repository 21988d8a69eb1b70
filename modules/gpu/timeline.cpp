#include "modules/gpu/timeline.hpp"

#include <utility>

namespace heddle {

void Timeline::Sample::operator+=(const Sample& other) {
  issued += other.issued;
  warp_cycles += other.warp_cycles;
  for (unsigned cause = 0; cause < kStallCount; ++cause) stalls[cause] += other.stalls[cause];
}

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
  for (size_t i = timeline.samples.size(); i-- > 1;) {
    Timeline::Sample& sample = timeline.samples[i];
    const Timeline::Sample& before = timeline.samples[i - 1];
    sample.issued -= before.issued;
    sample.warp_cycles -= before.warp_cycles;
    for (unsigned cause = 0; cause < kStallCount; ++cause)
      sample.stalls[cause] -= before.stalls[cause];
  }
  return timeline;
}

}  // namespace heddle
