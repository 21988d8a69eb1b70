// D = A B + C across a warp.
//
// The manual leaves the order and the rounding of a floating-point sum open, and each generation of
// tensor core differs. Heddle sums the exact products in double precision and rounds to nearest
// once. Double-precision products are a chain of fused multiply-adds, as the manual says.
#pragma once

#include "arch/isa/float/rounding.hpp"
#include "arch/isa/tensor/shapes.hpp"

namespace heddle::isa {

/// The mode of a product. Its sources are the fragments of A, B and C, and then for a sparse A the
/// metadata and the selector.
struct Product {
  ShapeId id;
  Type a : 6;
  bool a_row_major : 1;
  bool half_c : 1;
  Type b : 6;
  bool b_row_major : 1;
  bool half_d : 1;
  Rounding rounding : 3;
  bool saturates : 1;
  bool xors : 1;  ///< Single bits are combined by xor rather than by and.

  bool is_sparse() const { return id.family() == MatrixFamily::sparse; }
  /// Whether this is Volta's four products at once.
  bool has_quad_pairs() const { return a == Type::f16 && id.shape().k == 4; }

  Fragment a_fragment() const;
  Fragment b_fragment() const;
  Fragment sum_fragment(bool is_half) const;
};

void multiply_matrices(Context& context);

}  // namespace heddle::isa
