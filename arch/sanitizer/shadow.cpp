#include "arch/sanitizer/shadow.hpp"

namespace heddle::sanitizer {
namespace {

Word bits_of(Row row) { return row.kind() == Row::Kind::predicate ? 1 : ~Word{0}; }

}  // namespace

void ShadowMemory::write(Address address, unsigned bytes, const Shadow& value, size_t limit) {
  if (address >= limit) return;
  if (address / 4 >= words_.size()) {
    if (!value) return;
    words_.resize(address / 4 + 1);
  }
  words_[address / 4].set_bytes(address % 4, bytes, value);
}

void ShadowMemory::truncate(Address address) {
  if (ceil_div(address, 4) < words_.size()) words_.resize(ceil_div(address, 4));
}

ShadowRegisters::ShadowRegisters(const Grid& grid)
    : rows_(grid.program.warp_rows),
      width_(grid.width),
      masks_(grid.warps_per_block * rows_, {LaneMask::first(width_), LaneMask::first(width_)}),
      shadows_(masks_.size()) {}

void ShadowRegisters::mark_unwritten(unsigned warp, Row row, LaneMask lanes) {
  Masks& masks = masks_[warp * rows_ + row.index()];
  masks.undefined |= lanes;
  masks.unwritten |= lanes;
}

Shadow ShadowRegisters::read(unsigned thread, Row row) const {
  const unsigned lane = thread % width_;
  if (!undefined_lanes(thread / width_, row).has(lane)) return {};
  const size_t index = thread / width_ * rows_ + row.index();
  return masks_[index].unwritten.has(lane) ? Shadow{bits_of(row), {}} : shadows_[index][lane];
}

void ShadowRegisters::write(unsigned thread, Row row, const Shadow& value) {
  const unsigned lane = thread % width_;
  define(thread / width_, row, LaneMask::only(lane));
  const Word undefined = value.undefined & bits_of(row);
  if (undefined == 0 || !row.is_scoreboarded()) return;
  const size_t index = thread / width_ * rows_ + row.index();
  masks_[index].undefined |= LaneMask::only(lane);
  shadows_[index].resize(width_);
  shadows_[index][lane] = {undefined, value.origin};
}

}  // namespace heddle::sanitizer
