// Decodes the matrix products: mma, mma.sp and wmma.mma.
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/tensor/product.hpp"

namespace heddle::isa {
namespace {

void refuse_later_kinds(const Decoder& d) {
  for (const std::string_view modifier : d.modifiers()) {
    if (modifier.starts_with("kind::") || modifier == "block_scale") {
      d.unsupported("mma with ." + std::string(modifier) + ", from sm_120 on");
    }
  }
}

unsigned count_types(const Decoder& d) {
  return std::count_if(d.modifiers().begin(), d.modifiers().end(),
                       [](std::string_view modifier) { return find_type(modifier).has_value(); });
}

/// What B may be, given A. Only mma mixes signs or 8-bit float formats.
TypeSet partners_of(Type a, MatrixFamily family) {
  for (const TypeSet pair : {TypeSet{Type::u8, Type::s8}, TypeSet{Type::u4, Type::s4},
                             TypeSet{Type::e4m3, Type::e5m2}}) {
    if (family != MatrixFamily::wmma && pair.has(a)) return pair;
  }
  return {a};
}

void take_types(Decoder& d, Product& product) {
  const bool is_wmma = product.id.family() == MatrixFamily::wmma;
  const bool implies_f16 =
      is_wmma && count_types(d) == 2 && product.id.factor_types().has(Type::f16);
  const Type result = d.take_type(product.id.sum_types());
  product.a = implies_f16 ? Type::f16 : d.take_type(product.id.factor_types());
  product.b = implies_f16 ? Type::f16 : d.take_type(partners_of(product.a, product.id.family()));
  const Type addend = d.take_type(sum_types_for(product.a));
  const bool may_differ = is_wmma || (product.has_quad_pairs() && result == Type::f32);
  if (!sum_types_for(product.a).has(result) || (result != addend && !may_differ)) {
    d.fail("the result cannot be ." + std::string(name(result)) + " with these types");
  }
  product.half_c = addend == Type::f16;
  product.half_d = result == Type::f16;
}

void take_modifiers(Decoder& d, Product& product) {
  const bool is_wmma = product.id.family() == MatrixFamily::wmma;
  product.a_row_major = d.require_one_of({"row", "col"}) == 0;
  product.b_row_major = d.require_one_of({"row", "col"}) == 0;
  const bool any_layout = is_wmma ? bits(product.a) >= 8 : product.has_quad_pairs();
  if (!any_layout && (!product.a_row_major || product.b_row_major))
    d.fail("the layouts must be .row.col");

  if (is_wmma && product.a == Type::f16 && d.take("satfinite")) {
    d.unsupported("wmma.mma with .satfinite on floats, which PTX 6.5 removed");
  }
  product.saturates = take_if(d, "satfinite", !is_float(product.a) && product.a != Type::b1);
  if (product.a == Type::f64) product.rounding = take_rounding(d).value_or(Rounding::nearest_even);
  if (product.a == Type::b1) {
    product.xors = d.require_one_of({"and", "xor"}) == 1;
    d.require_one_of({"popc"});
  }
}

void bind_metadata(Decoder& d, Product product) {
  d.source(4, Type::b32);
  // A quad's four lanes have room for the metadata of 1024 bits of 16-bit rows, or 512 of others.
  const unsigned row_bits = product.id.shape().k * bits(product.a);
  const int64_t choices = (bits(product.a) >= 16 ? 1024 : 512) / row_bits;
  const std::optional<int64_t> selector = d.literal(5);
  if (!selector || *selector < 0 || *selector >= choices) {
    d.fail("the sparsity selector must be a constant below " + std::to_string(choices));
  }
  d.constant(static_cast<Word>(*selector));
}

/// In units of 64 half-precision multiply-adds. As on an A100, the rate doubles each time the
/// elements halve and for a sparse A, and double precision has a sixteenth of the rate.
uint16_t work_of(Product product) {
  const Shape shape = product.id.shape();
  const unsigned terms = shape.m * shape.n * shape.k * (product.has_quad_pairs() ? 4 : 1) /
                         (product.is_sparse() ? 2 : 1);
  return terms * (product.a == Type::f64 ? 256 : bits(product.a)) / (16 * 64);
}

void decode_product(Decoder& d, MatrixFamily family) {
  refuse_later_kinds(d);
  take_collective_modifiers(d);
  Product product{};
  product.id = ShapeId::take(d, family);
  take_types(d, product);
  take_modifiers(d, product);
  set_mode(d, product);

  unsigned operand = 1;
  for (const Fragment& input :
       {product.a_fragment(), product.b_fragment(), product.sum_fragment(product.half_c)}) {
    d.source(operand++, input.register_type(), input.registers());
  }
  if (product.is_sparse()) bind_metadata(d, product);
  d.whole_warp();
  const Fragment result = product.sum_fragment(product.half_d);
  d.destination(0, result.register_type(), result.registers());
  implement(d, multiply_matrices, {Pipe::tensor, work_of(product)});
}

void decode_mma(Decoder& d) {
  const bool is_sparse = d.take_one_of({"sp", "sp::ordered_metadata"}).has_value();
  decode_product(d, is_sparse ? MatrixFamily::sparse : MatrixFamily::mma);
}

const Opcode kMma{"mma", decode_mma, "Tensor",
                  "every shape, dense and .sp; .f16 .bf16 .tf32 .f64 .e4m3 .e5m2, 8-, 4- and 1-bit "
                  "integers; not .kind or .block_scale"};
const Opcode kWmmaMma{"wmma.mma", [](Decoder& d) { decode_product(d, MatrixFamily::wmma); },
                      "Tensor", "every shape and type"};

}  // namespace
}  // namespace heddle::isa
