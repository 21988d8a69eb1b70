#include "modules/base/prefetcher.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "support/bits.hpp"
#include "support/prefetch.hpp"

namespace heddle {
namespace {

/// A tick that finds nothing in the cache loses about as much time as so many prefetches take.
constexpr uint64_t kLinesPerTick = 200;
/// A step has its own cost, so it is taken only for a multiple of so many lines.
constexpr uint64_t kLinesPerStep = 16;
/// A visit with fewer ticks says too little, and is too short to pay for a survey.
constexpr uint64_t kFewestTicks = 16;
constexpr uint64_t kVisitsPerSurvey = 3;
/// State seldom moves once the first blocks have started, so it is surveyed ever less often.
constexpr uint64_t kMostVisitsBetweenSurveys = 256;

uint16_t checksum(const std::byte* line) {
  uint64_t sum = 0;
#pragma GCC unroll 8
  for (unsigned at = 0; at < kHostLineBytes; at += sizeof sum) {
    uint64_t word;
    std::memcpy(&word, line + at, sizeof word);
    sum += std::rotl(word, static_cast<int>(at));
  }
  return fibonacci_hash(sum) >> 48;
}

}  // namespace

template <class Visit>
void Prefetcher::for_each_line(const Visit& visit) const {
  size_t number = 0;
  for (const std::span<std::byte> slab : arena_.slabs()) {
    for (size_t at = 0; at < slab.size(); at += kHostLineBytes) {
      visit(number++, std::bit_cast<uintptr_t>(&slab[at]), checksum(&slab[at]));
    }
  }
}

void Prefetcher::end_visit(uint64_t ticks) {
  last_ticks_ = ticks;
  if (!std::exchange(is_used_, false) || ticks < kFewestTicks) return;
  if (++visits_ == next_survey_) {
    for_each_line([&](size_t, uintptr_t, uint16_t sum) { checksums_.push_back(sum); });
  } else if (visits_ == next_survey_ + kVisitsPerSurvey) {
    list_changed_lines();
    next_survey_ = visits_ + std::min(3 * visits_, kMostVisitsBetweenSurveys);
  }
}

void Prefetcher::list_changed_lines() {
  lines_.clear();
  if (arena_.slabs().empty()) return;
  origin_ = std::bit_cast<uintptr_t>(arena_.slabs().front().data());
  for_each_line([&](size_t number, uintptr_t address, uint16_t sum) {
    if (number < checksums_.size() && checksums_[number] == sum) return;
    const auto line = static_cast<int32_t>(address / kHostLineBytes - origin_ / kHostLineBytes);
    // What is only read, such as a unit's parameters, mostly lies just before what changes.
    if (lines_.empty() || lines_.back() != line - 1) lines_.push_back(line - 1);
    lines_.push_back(line);
  });
  checksums_.clear();
}

Prefetcher::Plan Prefetcher::plan(uint64_t steps) {
  is_used_ = true;
  if (last_ticks_ * kLinesPerTick < lines_.size()) return {};
  return {this, 0, lines_.size(), round_up(ceil_div(lines_.size(), steps), kLinesPerStep)};
}

void Prefetcher::fetch(size_t first, size_t last) const {
  // The list is as cold as what it names, and is read too slowly for the host to see the pattern.
  constexpr uintptr_t kListBytesAhead = 3 * kHostLineBytes;
  const auto list = std::bit_cast<uintptr_t>(lines_.data());
  for (uintptr_t at = first * sizeof(int32_t); at < last * sizeof(int32_t); at += kHostLineBytes) {
    prefetch(list + at + kListBytesAhead);
  }
#pragma GCC unroll 4
  for (size_t i = first; i < last; ++i) prefetch_far(origin_ + lines_[i] * kHostLineBytes);
}

}  // namespace heddle
