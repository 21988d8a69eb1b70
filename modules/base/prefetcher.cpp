#include "modules/base/prefetcher.hpp"

#include <algorithm>
#include <utility>

#include "modules/base/unit.hpp"
#include "support/bits.hpp"

namespace heddle {
namespace {

/// A tick that finds nothing in the cache loses about as much time as so many prefetches take.
constexpr uint64_t kStateLinesPerTick = 200;
/// A tick touches only a few lines of values.
constexpr uint64_t kValueLinesPerTick = 3;
/// A step has its own cost, so it is taken only for a multiple of so many lines.
constexpr uint64_t kLinesPerStep = 16;
/// State seldom moves once the first blocks have started, so it is listed ever less often.
constexpr uint64_t kMostVisitsPerListing = 64;

}  // namespace

Prefetcher::Prefetcher(const std::vector<Unit*>& units, const std::vector<uint64_t>& calendar)
    : units_(units), calendar_(calendar), ticked_(ceil_div(units.size(), 64)) {}

void Prefetcher::end_visit() {
  last_ticks_ = std::exchange(ticks_, {});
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
      const Unit* unit = units_[64 * word + bit];
      lines_.add_bytes(unit, 1);  // The way to tick().
      unit->list_state_and_links(lines_);
    }
  }
  state_lines_ = lines_.size();
  value_users_ = 0;
  for (size_t i = 0; i < std::min<size_t>(units_.size(), 64); ++i) {
    const size_t before = lines_.size();
    units_[i]->list_values(lines_);
    value_users_ |= uint64_t{lines_.size() != before} << i;
  }
}

Prefetcher::Plan Prefetcher::plan(uint64_t steps) {
  is_used_ = true;
  if (last_ticks_.all * kStateLinesPerTick < state_lines_) return {};
  const bool wants_values =
      last_ticks_.with_values * kValueLinesPerTick >= lines_.size() - state_lines_;
  const size_t wanted = wants_values ? lines_.size() : state_lines_;
  return {&lines_, 0, wanted, round_up(ceil_div(wanted, steps), kLinesPerStep)};
}

}  // namespace heddle
