#include "arch/execution/watchdog/snapshot.hpp"

#include <algorithm>
#include <tuple>

namespace heddle::watchdog {
namespace {

auto key(const Path& path) { return std::tuple(path.at, path.lanes); }

bool is_same(const CallStack::Lane& a, const CallStack::Lane& b) {
  const auto key = [](const CallStack::Frame& frame) {
    return std::tuple(frame.return_pc, frame.frame_pointer, frame.stack_pointer);
  };
  return a.saved == b.saved && std::ranges::equal(a.frames, b.frames, {}, key, key);
}

std::span<const std::byte> word_of(std::span<const std::byte> memory, size_t word) {
  const size_t offset = std::min(word * sizeof(Word), memory.size());
  return memory.subspan(offset, std::min(sizeof(Word), memory.size() - offset));
}

}  // namespace

Snapshot::Snapshot(Block& block) : block_(block), local_(block.local) {
  for (const Warp& warp : block.warps) {
    warps_.emplace_back(warp);
    entries_.push_back(warp.reconvergence->entries());
  }
}

bool Snapshot::has_same_places() {
  return std::ranges::all_of(block_.warps, [&](Warp& warp) { return has_same_places(warp); });
}

bool Snapshot::has_same_places(Warp& warp) {
  WarpState& old = warps_[warp.index];
  if (key(old.path) != key(warp.path) || old.live != warp.live || old.waiting != warp.waiting) {
    return false;
  }
  const auto entry_key = [](const StackEntry& e) {
    return std::tuple(key(e.path), e.join, e.continues);
  };
  if (!std::ranges::equal(entries_[warp.index], warp.reconvergence->entries(), {}, entry_key,
                          entry_key)) {
    return false;
  }
  for (const unsigned lane : warp.live) {
    const unsigned thread = warp.first_thread + lane;
    if (local_.of(thread).size() != block_.local.of(thread).size() ||
        !is_same(old.calls.of(lane), warp.calls.of(lane))) {
      return false;
    }
  }
  return true;
}

bool Snapshot::has_same_values(const Slice& slice, Cell first_local) {
  const Grid& grid = block_.grid;
  for (const Warp& warp : block_.warps) {
    const std::span<const LaneMask> cells = slice.cells(warp.index);
    for (Cell cell = 0; cell < cells.size(); ++cell) {
      for (const unsigned lane : cells[cell]) {
        const size_t word = size_t{cell} * grid.stride + lane;
        const unsigned thread = warp.first_thread + lane;
        if (cell < grid.program.warp_rows &&
            warps_[warp.index].registers[word] != warp.registers[word]) {
          return false;
        }
        if (cell >= first_local &&
            !std::ranges::equal(word_of(local_.of(thread), cell - first_local),
                                word_of(block_.local.of(thread), cell - first_local))) {
          return false;
        }
      }
    }
  }
  return true;
}

}  // namespace heddle::watchdog
