#include "arch/isa/tensor/fragment.hpp"

#include <string>

#include "arch/program/widths.hpp"
#include "support/config.hpp"

namespace heddle::isa {

Fragment::Fragment(Type type, unsigned elements)
    : type_(type), elements_(elements), registers_(elements / elements_per_register()) {}

Fragment Fragment::tiled(Role role, Shape shape, Type type, bool operands_swapped) {
  const bool transposed = role == Role::b || (role == Role::c && operands_swapped);
  const unsigned height = transposed ? shape.n : shape.m;
  const unsigned width = role != Role::c ? shape.k : transposed ? shape.m : shape.n;
  const bool is_right_factor = role == (operands_swapped ? Role::a : Role::b);

  Fragment fragment(type, height * width / kMatrixLanes);
  fragment.transposed_ = transposed;
  fragment.run_ = role == Role::c ? 2 : fragment.elements_per_register();
  fragment.across_ = width / (4 * fragment.run_);
  fragment.stacked_ = is_right_factor || height == 8 ? 1 : 2;
  return fragment;
}

Fragment Fragment::of_mma(Role role, Shape shape, Type type) {
  return tiled(role, shape, type, false);
}

Fragment Fragment::of_wmma(Role role, Shape shape, Type type) {
  // The hardware's products have 16 rows, so it computes a wide one as its transpose.
  Fragment fragment = tiled(role, shape, type, shape.n > shape.m);
  if (type == Type::f16 && role != Role::c) fragment.registers_ = 8;
  return fragment;
}

Fragment Fragment::of_quad_pairs(Role role, Type type, bool row_major) {
  Fragment fragment(type, role == Role::c ? 8 : 4);
  fragment.transposed_ = role == Role::b;
  if (role == Role::c) {
    fragment.pattern_ = type == Type::f32 ? Pattern::quad_sums : Pattern::quad_rows;
  } else {
    fragment.pattern_ =
        row_major != fragment.transposed_ ? Pattern::quad_rows : Pattern::quad_columns;
  }
  return fragment;
}

unsigned Fragment::offset(unsigned row, unsigned column, Strides strides) const {
  if (transposed_) std::swap(row, column);
  return row * strides.row + column * strides.column;
}

std::array<unsigned, kMatrixLanes> Fragment::lane_offsets(Strides strides) const {
  const auto offset_of = [&](unsigned lane) {
    const unsigned quad_row = 8 * (lane / 4 % 4) + 4 * (lane / 16);
    switch (pattern_) {
      case Pattern::tiles:
        return offset(lane / 4, lane % 4 * run_, strides);
      case Pattern::quad_rows:
        return offset(quad_row + lane % 4, 0, strides);
      case Pattern::quad_columns:
        return offset(quad_row, lane % 4, strides);
      default:
        return offset(quad_row + (lane & 1), lane & 2, strides);
    }
  };
  std::array<unsigned, kMatrixLanes> offsets;
  for (unsigned lane = 0; lane < kMatrixLanes; ++lane) offsets[lane] = offset_of(lane);
  return offsets;
}

unsigned Fragment::element_offset(unsigned element, Strides strides) const {
  element %= elements_;
  switch (pattern_) {
    case Pattern::quad_rows:
      return offset(0, element, strides);
    case Pattern::quad_columns:
      return offset(element, 0, strides);
    case Pattern::quad_sums:
      return offset(element & 2, element & 5, strides);
    default:
      break;
  }
  const unsigned tile = element / run_;
  const unsigned down = tile % stacked_ + tile / (stacked_ * across_) * stacked_;
  const unsigned right = tile / stacked_ % across_;
  return offset(8 * down, 4 * run_ * right + element % run_, strides);
}

void take_collective_modifiers(Decoder& d) {
  d.require_one_of({"sync"});
  // Before PTX 6.3 .aligned was understood.
  if (!d.take("aligned") && d.ptx_version() >= 63) d.fail("expected the modifier .aligned");
  if (const auto width = d.config()[kLogicalWidth]; width != kMatrixLanes) {
    d.unsupported("a matrix is spread over 32 lanes, but warp.logical_width is " +
                  std::to_string(width));
  }
}

void require_whole_warp(const Context& context) {
  const LaneMask absent = LaneMask::first(kMatrixLanes) - context.members;
  if (absent.none()) return;
  context.fault(FaultKind::illegal_instruction, context.lanes.lowest(),
                "a matrix instruction needs all 32 lanes of the warp, but lanes " +
                    absent.to_ranges() + " are not there");
}

}  // namespace heddle::isa
