#include "modules/dispatch/block_queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <heddle/error.hpp>
#include <numeric>

#include "support/blame.hpp"

namespace heddle {

BlockQueue::BlockQueue(const DispatchOrder& given, DispatchPolicy& policy, size_t sms,
                       unsigned first_sm)
    : order(given),
      policy_(policy),
      first_sm_(first_sm),
      sent_(order.first_block),
      blocks_left_(order.grid.volume() - order.first_block),
      done_(order.first_block),
      resident_(sms),
      room_(sms) {}

unsigned BlockQueue::room_on(unsigned sm, const SmResources& load, unsigned quota) const {
  const unsigned most = std::min(quota, order.blocks_per_sm);
  uint64_t room = most - std::min(most, resident_[sm]);
  for (size_t i = 0; i < load.size(); ++i) {
    const uint64_t free = order.limits[i] - load[i];
    if (room * order.needs[i] > free) room = free / order.needs[i];
  }
  return room;
}

void BlockQueue::set_room(unsigned sm, unsigned room) {
  for (; room_[sm] < room; ++room_[sm]) vacancies_.push_back(sm);
  for (; room_[sm] > room; --room_[sm]) vacancies_.erase(std::ranges::find(vacancies_, sm));
}

void BlockQueue::set_rooms(std::vector<unsigned> rooms, unsigned most) {
  most_ = most;
  if (rooms == room_) return;
  room_ = std::move(rooms);
  vacancies_.clear();
  const auto [lowest, highest] = std::ranges::minmax(room_);
  std::vector<unsigned> round(room_.size());
  std::iota(round.begin(), round.end(), 0);
  std::ranges::rotate(round, round.begin() + first_sm_);
  for (unsigned level = highest; level > lowest; --level) {
    std::ranges::copy_if(round, std::back_inserter(vacancies_),
                         [&](unsigned sm) { return room_[sm] >= level; });
  }
  for (unsigned level = lowest; level != 0; --level)
    vacancies_.insert(vacancies_.end(), round.begin(), round.end());
}

std::span<const unsigned> BlockQueue::group_of(unsigned sm) const {
  const size_t first = sm - sm % order.sms_per_group;
  return std::span(room_).subspan(first,
                                  std::min<size_t>(order.sms_per_group, room_.size() - first));
}

bool BlockQueue::has_room_for_cluster(unsigned sm) const {
  if (cluster_blocks_ == 1) return true;
  const std::span<const unsigned> group = group_of(sm);
  return std::reduce(group.begin(), group.end()) >= cluster_blocks_;
}

std::optional<unsigned> BlockQueue::first_vacancy() const {
  for (const unsigned sm : vacancies_) {
    if (has_room_for_cluster(sm)) return sm;
  }
  return std::nullopt;
}

std::optional<BlockPlacement> BlockQueue::ask_policy(Cycle now) {
  std::vector<unsigned> usable;
  for (unsigned sm = 0; cluster_blocks_ != 1 && sm < room_.size(); ++sm)
    usable.push_back(has_room_for_cluster(sm) ? room_[sm] : 0);
  const DispatchView view{.grid = clusters_,
                          .launch = order.grid_id,
                          .cycle = now,
                          .next_block = sent_.lowest_unsent(),
                          .blocks_left = blocks_left_ / cluster_blocks_,
                          .blocks_per_sm = most_,
                          .room = cluster_blocks_ == 1 ? room_ : usable,
                          .longest_free = first_vacancy().value_or(0)};
  const auto placement = blaming("the dispatch policy", [&] { return policy_.pick(view); });
  if (!placement) return std::nullopt;
  const auto [block, sm] = *placement;
  if (sm >= room_.size() || view.room[sm] == 0)
    throw InputError(fmt::format("the dispatch policy chose SM {}, which has no room", sm));
  if (block >= clusters_.volume() || !sent_.add(block)) {
    throw InputError(
        fmt::format("the dispatch policy chose block {}, which is not waiting", block));
  }
  return placement;
}

void BlockQueue::place(uint64_t block, unsigned sm) {
  taken_.push_back({block, sm});
  set_room(sm, room_[sm] - 1);
  ++resident_[sm];
  --blocks_left_;
}

std::span<const BlockPlacement> BlockQueue::take(Cycle now) {
  taken_.clear();
  const std::optional<BlockPlacement> first = ask_policy(now);
  if (!first) return {};
  place(layout_.number_of_block(first->block, 0), first->sm);
  for (unsigned rank = 1; rank < cluster_blocks_; ++rank) {
    const unsigned& most = *std::ranges::max_element(group_of(first->sm));
    place(layout_.number_of_block(first->block, rank), &most - room_.data());
  }
  return taken_;
}

bool BlockQueue::finish_block(unsigned sm) {
  --resident_[sm];
  return ++done_ == order.grid.volume();
}

}  // namespace heddle
