#include "arch/execution/collective.hpp"

#include <fmt/format.h>

#include "arch/execution/observer.hpp"
#include "arch/state/block.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle {
namespace {

/// The member masks that the lanes of a hardware warp give to a collective.
class GivenMasks {
 public:
  explicit GivenMasks(const Context& context)
      : rows_(context.operation->sources().last(2)),
        low_(context.row(rows_[0])),
        high_(context.row(rows_[1])),
        logical_lanes_(LaneMask::first(context.warp->grid->logical_width)),
        is_wide_(context.operation->has_wide_mask) {}

  /// In logical lanes. The 32-bit mask of all ones means every lane, even of 64.
  LaneMask of(unsigned lane) const {
    return low_[lane] == ~Word{0} && !is_wide_ ? logical_lanes_ : as_written(lane);
  }

  /// Those of `lanes` that give the same mask as `first`.
  LaneMask like(unsigned first, LaneMask lanes) const {
    const LaneMask mask = as_written(first);
    for (const unsigned lane : lanes) {
      if (as_written(lane) != mask) lanes -= LaneMask::only(lane);
    }
    return lanes;
  }

 private:
  LaneMask as_written(unsigned lane) const {
    return LaneMask(uint64_t{high_[lane]} << 32 | low_[lane]) & logical_lanes_;
  }

  std::span<const Row> rows_;
  const Word* low_;
  const Word* high_;
  LaneMask logical_lanes_;
  bool is_wide_;
};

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

void exchange(Context& view) {
  const Grid& grid = *view.warp->grid;
  for (Observer* observer : grid.observers) observer->exchanging(view);
  view.operation->handler(view);
  for (Observer* observer : grid.observers) observer->executed(view);
}

/// `lanes` are logical lanes.
void run_on_segment(const Context& hardware, const Segment& segment, LaneMask lanes) {
  Context view = hardware;
  view.lanes = view.members = lanes;
  view.width = hardware.warp->grid->logical_width;
  view.first_thread = segment.first_thread();
  if (segment.shift() != 0) {
    for (Word*& pool : view.pools) pool += segment.shift();
  }

  // Only when it covers the whole warp can the handler write the warp's footprint itself.
  Footprint part;
  const bool is_whole = segment.shift() == 0 && lanes == hardware.lanes;
  if (hardware.footprint != nullptr && !is_whole) view.footprint = &part;
  exchange(view);
  if (view.footprint == &part) merge(part, segment, *hardware.footprint);
}

/// Whether the hardware warp is one logical warp, all of which is here and names all of itself.
bool is_whole_meeting(const Context& context) {
  const Grid& grid = *context.warp->grid;
  return grid.width == grid.logical_width && context.lanes == LaneMask::first(grid.width) &&
         has_constant_mask(*context.operation) && GivenMasks(context).of(0) == context.lanes;
}

/// Returns false if the group has to wait.
bool run_group(const Context& context, const Segment& segment, const MemberGroup& group) {
  const Warp& warp = *context.warp;
  // A lane that is here with another mask is at another meeting, and may come to this one later.
  const LaneMask absent = (group.mask & segment.to_logical(warp.live)) - group.lanes;
  const LaneMask in_other_warps = group.mask - segment.to_logical(segment.lanes());
  if (in_other_warps.any()) return false;
  if (absent.any()) {
    if (warp.reconvergence->runs_paths_independently()) return false;
    warn_of_absent_members(context, absent);
  }
  run_on_segment(context, segment, group.lanes);
  return true;
}

}  // namespace

MemberGroup first_group(const Context& context, const Segment& segment, LaneMask lanes) {
  const GivenMasks masks(context);
  const unsigned first = lanes.lowest();
  const LaneMask mask = masks.of(first);
  if (!has_constant_mask(*context.operation)) {
    // So that the tiles of a warp take one pass in all. Lanes outside the mask can come later.
    if (segment.to_hardware(mask).has(first)) lanes &= segment.to_hardware(mask);
    lanes = masks.like(first, lanes);
  }
  return {segment.to_logical(lanes), mask};
}

LaneMask member_mask(const Context& context, unsigned lane) {
  return first_group(context, Segment(*context.warp, 0), LaneMask::only(lane)).mask;
}

LaneMask meeting_members(const Context& context) {
  if (context.operation->control != Control::collective) return {};
  const unsigned lane = context.lanes.lowest();
  const LaneMask mask = member_mask(context, lane);
  return mask.has(lane) ? mask : LaneMask();
}

bool masks_agree(const Context& context) {
  const GivenMasks masks(context);
  for (LaneMask rest = context.lanes; rest.any();) {
    const unsigned first = rest.lowest();
    const LaneMask named =
        Segment(*context.warp, first).to_hardware(masks.of(first)) & context.lanes;
    if (masks.like(first, named) != named) return false;
    rest -= named | LaneMask::only(first);
  }
  return true;
}

bool have_same_qualifiers(const Operation& a, const Operation& b) {
  return a.handler == b.handler && a.mode == b.mode && a.source_count == b.source_count &&
         a.offset == b.offset;
}

void run_lockstep(const Context& context) {
  for_each_segment(*context.warp, context.lanes, [&](const Segment& segment) {
    run_on_segment(context, segment, segment.to_logical(context.lanes));
  });
}

LaneMask run_collective(Context& context) {
  if (is_whole_meeting(context)) [[likely]] {
    exchange(context);
    return {};
  }
  LaneMask must_wait;
  for_each_segment(*context.warp, context.lanes, [&](const Segment& segment) {
    for (LaneMask rest = context.lanes & segment.lanes(); rest.any();) {
      MemberGroup group = first_group(context, segment, rest);
      rest -= segment.to_hardware(group.lanes);
      // A lane outside its own mask neither waits nor is waited for.
      for (const unsigned lane : group.lanes - group.mask) {
        run_on_segment(context, segment, LaneMask::only(lane));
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
