#include "runtime/sampling/dispatch_replay.hpp"

#include <algorithm>
#include <cmath>

namespace heddle {
namespace {

struct ReplayedSm {
  std::vector<double> left;  ///< Of each block, the oldest first, at `now`.
  double now = 0;
  double next_end = INFINITY;
  size_t next_to_end = 0;

  void plan(const Paces& paces) {
    next_end = INFINITY;
    for (size_t block = 0; block < left.size(); ++block) {
      const double pace = paces[left.size() - 1][block];
      if (pace <= 0 || now + left[block] / pace >= next_end) continue;
      next_end = now + left[block] / pace;
      next_to_end = block;
    }
  }

  void end_block(const Paces& paces, Replay& totals) {
    const double cycles = next_end - now;
    for (size_t block = 0; block < left.size(); ++block)
      left[block] = std::max(0.0, left[block] - cycles * paces[left.size() - 1][block]);
    totals.cycles = now = next_end;
    totals.busy_cycles += cycles;
    totals.block_cycles += cycles * static_cast<double>(left.size());
    left.erase(left.begin() + static_cast<ptrdiff_t>(next_to_end));
  }
};

}  // namespace

Replay replay_dispatch(std::span<const uint64_t> lengths, const Paces& paces, uint64_t sms) {
  std::vector<ReplayedSm> all(sms);
  size_t next = 0;
  for (; next < std::min<size_t>(lengths.size(), sms * paces.size()); ++next)
    all[next % sms].left.push_back(static_cast<double>(lengths[next]));
  for (ReplayedSm& sm : all) sm.plan(paces);

  Replay totals;
  for (size_t ended = 0; ended < lengths.size(); ++ended) {
    ReplayedSm& sm = *std::ranges::min_element(all, {}, &ReplayedSm::next_end);
    sm.end_block(paces, totals);
    if (next < lengths.size()) sm.left.push_back(static_cast<double>(lengths[next++]));
    sm.plan(paces);
  }
  return totals;
}

}  // namespace heddle
