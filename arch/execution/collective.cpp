#include "arch/execution/collective.hpp"

#include <fmt/format.h>

#include "arch/execution/observer.hpp"
#include "arch/state/block.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle {
namespace {

/// Adds a logical warp's footprint to its hardware warp's.
void merge(const Footprint& part, const Segment& segment, Footprint& whole) {
  for (LaneMask Footprint::* space :
       {&Footprint::global, &Footprint::shared, &Footprint::local, &Footprint::constant}) {
    whole.*space |= segment.to_hardware(part.*space) & segment.lanes();
  }
  const LaneMask here = segment.to_logical(segment.lanes());
  for (const unsigned lane : (part.global | part.shared | part.local | part.constant) & here) {
    whole.addresses[lane + segment.shift()] = part.addresses[lane];
    whole.bytes = part.bytes;
  }
  whole.shuffled |= segment.to_hardware(part.shuffled);
  for (const unsigned lane : part.shuffled) {
    whole.source_lanes[lane + segment.shift()] = part.source_lanes[lane] + segment.shift();
  }
}

/// `lanes` and `members` are logical lanes.
void run_on_segment(const Context& hardware, const Segment& segment, LaneMask lanes,
                    LaneMask members) {
  const Grid& grid = *hardware.warp->grid;
  Context view = hardware;
  view.lanes = lanes;
  view.members = members;
  view.width = grid.logical_width;
  view.first_thread = segment.first_thread();
  for (Word*& pool : view.pools) pool += segment.shift();

  // Only when it covers the whole warp can the handler write the warp's footprint itself.
  Footprint part;
  const bool is_whole = segment.shift() == 0 && lanes == hardware.lanes;
  if (hardware.footprint != nullptr && !is_whole) view.footprint = &part;
  for (Observer* observer : grid.observers) observer->exchanging(view);
  view.operation->handler(view);
  for (Observer* observer : grid.observers) observer->executed(view);
  if (view.footprint == &part) merge(part, segment, *hardware.footprint);
}

/// Returns false if the group has to wait.
bool run_group(const Context& context, const Segment& segment, const MemberGroup& group) {
  const Warp& warp = *context.warp;
  const LaneMask present = segment.to_logical(context.lanes);
  const LaneMask absent = (group.mask & segment.to_logical(warp.live)) - present;
  const LaneMask in_other_warps = group.mask - segment.to_logical(segment.lanes());
  if (in_other_warps.any()) return false;
  if (absent.any()) {
    if (warp.reconvergence->runs_paths_independently()) return false;
    warn_of_absent_members(context, absent);
  }
  run_on_segment(context, segment, group.lanes, group.mask & present);
  return true;
}

}  // namespace

MemberGroup first_group(const Context& context, const Segment& segment, LaneMask lanes) {
  const std::span<const Row> rows = context.operation->sources().last(2);
  const Word* low = context.row(rows[0]);
  const Word* high = context.row(rows[1]);
  const unsigned first = lanes.lowest();
  if (rows[0].kind() != Row::Kind::constant || rows[1].kind() != Row::Kind::constant) {
    for (const unsigned lane : lanes) {
      if (low[lane] != low[first] || high[lane] != high[first]) lanes -= LaneMask::only(lane);
    }
  }
  // The 32-bit mask of all ones means every lane, even of 64.
  const bool names_all = low[first] == ~Word{0} && !context.operation->has_wide_mask;
  const LaneMask mask(names_all ? ~uint64_t{0} : uint64_t{high[first]} << 32 | low[first]);
  return {segment.to_logical(lanes), mask & LaneMask::first(context.warp->grid->logical_width)};
}

void run_lockstep(const Context& context) {
  for_each_segment(*context.warp, context.lanes, [&](const Segment& segment) {
    const LaneMask present = segment.to_logical(context.lanes);
    run_on_segment(context, segment, present, present);
  });
}

LaneMask run_collective(const Context& context) {
  LaneMask must_wait;
  for_each_segment(*context.warp, context.lanes, [&](const Segment& segment) {
    for (LaneMask rest = context.lanes & segment.lanes(); rest.any();) {
      MemberGroup group = first_group(context, segment, rest);
      rest -= segment.to_hardware(group.lanes);
      // A lane outside its own mask neither waits nor is waited for.
      for (const unsigned lane : group.lanes - group.mask) {
        run_on_segment(context, segment, LaneMask::only(lane), LaneMask::only(lane));
      }
      group.lanes &= group.mask;
      if (group.lanes.any() && !run_group(context, segment, group)) {
        must_wait |= segment.to_hardware(group.lanes);
      }
    }
  });
  return must_wait;
}

void warn_of_absent_members(const Context& context, LaneMask absent) {
  GridShare& share = *context.warp->block->share;
  const Instruction& instruction = share.grid.program.origin(*context.operation);
  Finding finding{.kind = "absent_members", .line = instruction.line};
  if (!share.is_new(finding)) return;
  finding.message = fmt::format(
      "'{}' went ahead without lanes {} of its member mask, because a stack "
      "cannot wait for them; reconvergence.policy=its can",
      instruction.text, absent.to_ranges());
  share.report(std::move(finding));
}

}  // namespace heddle
