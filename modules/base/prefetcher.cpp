#include "modules/base/prefetcher.hpp"

#include <algorithm>
#include <utility>

#include "modules/base/unit.hpp"
#include "support/bits.hpp"

namespace heddle {
namespace {

/// A tick that finds nothing in the cache loses about as much time as so many prefetches take.
constexpr uint64_t kLinesPerTick = 200;
/// A step has its own cost, so it is taken only for a multiple of so many lines.
constexpr uint64_t kLinesPerStep = 16;
/// State seldom moves once the first blocks have started, so it is listed ever less often.
constexpr uint64_t kMostVisitsPerListing = 64;

}  // namespace

Prefetcher::Prefetcher(const std::vector<Clocked*>& units, const std::vector<uint64_t>& calendar)
    : units_(units), calendar_(calendar), ticked_(ceil_div(units.size(), 64)) {}

void Prefetcher::end_visit() {
  last_ticks_ = std::exchange(ticks_, 0);
  if (!std::exchange(is_used_, false)) return;
  if (++visits_ < next_listing_) return;
  next_listing_ = visits_ + std::min(4 * visits_, kMostVisitsPerListing);
  list_state();
}

void Prefetcher::list_state() {
  lines_.clear();
  lines_.add_elements(units_);
  lines_.add_elements(calendar_);
  for (size_t word = 0; word < ticked_.size(); ++word) {
    for (const unsigned bit : SetBits(std::exchange(ticked_[word], 0))) {
      static_cast<const Unit*>(units_[64 * word + bit])->list_state_and_links(lines_);
    }
  }
}

Prefetcher::Plan Prefetcher::plan(uint64_t steps) {
  is_used_ = true;
  if (last_ticks_ * kLinesPerTick < lines_.size()) return {};
  return {&lines_, 0, lines_.size(), round_up(ceil_div(lines_.size(), steps), kLinesPerStep)};
}

}  // namespace heddle
