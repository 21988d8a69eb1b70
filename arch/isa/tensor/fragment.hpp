// How a matrix is spread over the registers of a warp.
//
// Since Turing a matrix is cut into tiles of eight rows. Lanes 4r to 4r+3 hold row r of every tile,
// each a run of neighbouring elements. The manual fixes the order of the tiles for mma. For wmma it
// fixes nothing, but programs rely on the hardware's order, so Heddle follows that of sm_80.
#pragma once

#include <algorithm>
#include <array>

#include "arch/isa/context.hpp"
#include "arch/isa/decoder.hpp"

namespace heddle::isa {

inline constexpr unsigned kMatrixLanes = 32;

/// The matrices of D = A B + C. D lies as C does.
enum class Role : uint8_t { a, b, c };

/// A is m by k, B is k by n, and C is m by n.
struct Shape {
  unsigned m;
  unsigned n;
  unsigned k;
};

/// Steps between the elements of a matrix in an array.
struct Strides {
  unsigned row;
  unsigned column;
};

class Fragment {
 public:
  static Fragment of_mma(Role role, Shape shape, Type type);
  static Fragment of_wmma(Role role, Shape shape, Type type);
  /// Volta's mma.m8n8k4 on .f16 makes four products at once, each in two quads of lanes. Their A
  /// and C are stacked, to 32 rows, and their B stand side by side.
  static Fragment of_quad_pairs(Role role, Type type, bool row_major);

  Type type() const { return type_; }
  /// Of each lane. The .f16 inputs of wmma have more than they need, and repeat their elements.
  unsigned registers() const { return registers_; }
  unsigned rows() const { return registers_ * words(type_); }
  Type register_type() const { return type_ == Type::f64 ? Type::f64 : Type::b32; }
  unsigned elements_per_register() const { return std::max(32 / bits(type_), 1U); }
  unsigned distinct_elements() const { return elements_; }

  /// Element `element` of lane `lane` is at lane_offsets()[lane] + element_offset(element).
  std::array<unsigned, kMatrixLanes> lane_offsets(Strides strides) const;
  unsigned element_offset(unsigned element, Strides strides) const;

 private:
  enum class Pattern : uint8_t { tiles, quad_rows, quad_columns, quad_sums };

  Fragment(Type type, unsigned elements);
  static Fragment tiled(Role role, Shape shape, Type type, bool operands_swapped);
  unsigned offset(unsigned row, unsigned column, Strides strides) const;

  Type type_;
  unsigned elements_;
  unsigned registers_;
  Pattern pattern_ = Pattern::tiles;
  bool transposed_ = false;  ///< The pattern's rows are the matrix's columns.
  unsigned run_ = 1;         ///< Neighbouring elements in one lane.
  unsigned across_ = 1;      ///< Tiles in a row of tiles.
  unsigned stacked_ = 1;     ///< Tiles taken downwards before the next step across.
};

/// Takes .sync and .aligned. Refuses a logical warp of other than 32 lanes.
void take_collective_modifiers(Decoder& d);

/// Faults unless all 32 lanes have come, since a matrix with holes has no defined value.
void require_whole_warp(const Context& context);

}  // namespace heddle::isa
