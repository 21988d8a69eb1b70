#include "modules/base/prefetcher.hpp"

#include <algorithm>
#include <utility>

#include "modules/base/unit.hpp"
#include "support/bits.hpp"

namespace heddle {
namespace {

/// A tick that finds nothing in the cache loses about as much time as so many prefetches take.
constexpr uint64_t kStateLinesPerTick = 200;
/// Most ticks touch no value.
constexpr uint64_t kValueLinesPerTick = 6;
/// State seldom moves once the first blocks have started, so it is listed ever less often.
constexpr uint64_t kMostVisitsPerListing = 64;

}  // namespace

Prefetcher::Prefetcher(const std::vector<Unit*>& units, const std::vector<uint64_t>& calendar)
    : units_(units), calendar_(calendar), ticked_(ceil_div(units.size(), 64)) {}

void Prefetcher::end_visit() {
  last_ticks_ = std::exchange(ticks_, 0);
  if (!std::exchange(is_used_, false)) return;
  if (++visits_ < next_listing_) return;
  next_listing_ = visits_ + std::min(2 * visits_, kMostVisitsPerListing);
  list_state();
}

void Prefetcher::list_state() {
  lines_.clear();
  lines_.add_elements(units_);
  lines_.add_elements(calendar_);
  for (size_t word = 0; word < ticked_.size(); ++word) {
    for (const unsigned bit : SetBits(std::exchange(ticked_[word], 0))) {
      units_[64 * word + bit]->list_state_and_links(lines_);
    }
  }
  state_lines_ = lines_.size();
  for (const Unit* unit : units_) unit->list_values(lines_);
}

void Prefetcher::begin(uint64_t steps) {
  is_used_ = true;
  fetched_ = wanted_ = 0;
  if (last_ticks_ * kStateLinesPerTick >= state_lines_) wanted_ = state_lines_;
  if (wanted_ != 0 && last_ticks_ * kValueLinesPerTick >= lines_.size() - state_lines_) {
    wanted_ = lines_.size();
  }
  step_ = ceil_div(wanted_, steps);
}

void Prefetcher::fetch_up_to(size_t line) {
  line = std::min(line, wanted_);
  lines_.prefetch(std::exchange(fetched_, line), line);
}

}  // namespace heddle
