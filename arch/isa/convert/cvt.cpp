// Decodes cvt: which modifiers each pair of types takes, and which unit does the work.
#include "arch/isa/convert/conversion.hpp"
#include "arch/isa/float/modifiers.hpp"

namespace heddle::isa {
namespace {

constexpr TypeSet kConvertible =
    kIntegerTypes | kFloatTypes | TypeSet{Type::u8, Type::s8, Type::f16, Type::bf16};
constexpr TypeSet kBytePairs{Type::e4m3x2, Type::e5m2x2};

void refuse_later_formats(const Decoder& d) {
  for (const std::string_view modifier : d.modifiers()) {
    for (const std::string_view later : {"rs", "e2m1x2", "e2m3x2", "e3m2x2", "e2m1x4", "e2m3x4",
                                         "e3m2x4", "e4m3x4", "e5m2x4", "ue8m0x2", "s2f6x2"}) {
      if (modifier == later) d.unsupported("cvt with ." + std::string(later) + ", from sm_100 on");
    }
  }
}

TypeSet source_types(Type to) {
  if (kBytePairs.has(to)) return {Type::f32, Type::f16x2, Type::bf16x2};
  if (to == Type::f16x2) return kBytePairs | TypeSet{Type::f32};
  if (to == Type::bf16x2 || to == Type::tf32) return {Type::f32};
  return kConvertible;
}

void take_rounding_of(Decoder& d, Conversion& c) {
  const auto set = [&](unsigned index) { c.rounding = static_cast<Rounding>(index); };
  if (c.to == Type::tf32 && d.take("rna")) {
    c.rounding = Rounding::nearest_away;
  } else if (kBytePairs.has(c.to) || kBytePairs.has(c.from)) {
    d.require_one_of({"rn"});
  } else if (!kConvertible.has(c.to)) {
    set(d.require_one_of({"rn", "rz"}));
  } else if (is_float(c.from) && !is_float(c.to)) {
    c.to_integral = true;
    set(d.require_one_of({"rni", "rzi", "rmi", "rpi"}));
  } else if (is_float(c.from) && c.from == c.to) {
    const std::optional<unsigned> index = d.take_one_of({"rni", "rzi", "rmi", "rpi"});
    c.to_integral = index.has_value();
    set(index.value_or(0));
  } else if (is_float(c.from) && bits(c.from) == bits(c.to)) {
    c.rounding = take_rounding(d).value_or(Rounding::nearest_even);
  } else if (c.from == Type::bf16) {
    take_rounding(d);  // Widening is exact, but ptxas lets a rounding pass here.
  } else if (is_float(c.to) && (!is_float(c.from) || bits(c.from) > bits(c.to))) {
    c.rounding = require_rounding(d);
  }
}

void take_limits(Decoder& d, Conversion& c) {
  const bool is_ordinary = kConvertible.has(c.to);
  const bool narrows_to_half = c.from == Type::f32 && is_float(c.to) && bits(c.to) == 16 &&
                               c.rounding <= Rounding::toward_zero;
  c.relu =
      take_if(d, "relu", (!is_ordinary && c.rounding != Rounding::nearest_away) || narrows_to_half);
  c.satfinite =
      take_if(d, "satfinite", (!is_ordinary && !kBytePairs.has(c.from)) || narrows_to_half);
  if (kBytePairs.has(c.to) && !c.satfinite) d.fail("expected the modifier .satfinite");
  if (!is_ordinary || c.relu || c.satfinite) return;

  c.sat = take_if(d, "sat", !is_bfloat(c.to) && !is_bfloat(c.from));
  if (c.to != Type::f32 && c.from != Type::f32) return;
  // Up to PTX 1.4, even sm_1x kept subnormals when the other type had 64 bits.
  const bool keeps_subnormals = d.ptx_version() <= 14 && (bits(c.to) == 64 || bits(c.from) == 64);
  c.ftz = keeps_subnormals ? d.take("ftz") : take_ftz(d, Type::f32);
  if (c.to == Type::f16) c.ftz = false;  // Despite the manual, an H100 keeps the subnormal source.
}

/// Volta converts on its special function unit, except where an ordinary instruction will do.
Cost conversion_cost(Conversion c) {
  if (!is_float(c.to) && !is_float(c.from)) return {Pipe::integer};
  if (c.to == c.from && !c.to_integral) return {float_pipe(c.to)};
  if (c.to == Type::f32 && c.from == Type::f16) return {Pipe::fp16};
  if (c.to == Type::f32 && c.from == Type::bf16) return {Pipe::integer};
  return {Pipe::sfu};
}

Handler fastest_handler(Decoder& d, Conversion c) {
  if (const Handler handler = common_conversion(d, c)) return handler;
  if (const Handler handler = conversion_via_single(d, c)) return handler;
  return general_conversion(d, c);
}

void decode_cvt(Decoder& d) {
  refuse_later_formats(d);
  const Type to = d.take_type(kConvertible | kPairTypes | TypeSet{Type::tf32});
  Conversion c{to, d.take_type(source_types(to))};
  take_rounding_of(d, c);
  take_limits(d, c);

  d.source(1, c.from, 1, Fit::or_wider);
  if (kPairTypes.has(c.to) && !kPairTypes.has(c.from)) d.source(2, c.from, 1, Fit::or_wider);
  d.destination(0, c.to, 1, Fit::or_wider);
  implement(d, fastest_handler(d, c), conversion_cost(c));
}

const Opcode kCvt{
    "cvt", decode_cvt, "Conversion",
    "8- to 64-bit integers, .f16 .bf16 .tf32 .f32 .f64, pairs of .f16 .bf16 .e4m3 .e5m2; "
    "all roundings but .rs; .ftz .sat .relu .satfinite"};

}  // namespace
}  // namespace heddle::isa
