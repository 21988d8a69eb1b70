#include "arch/isa/float/modifiers.hpp"

namespace heddle::isa {

std::optional<Rounding> take_rounding(Decoder& d) {
  const std::optional<unsigned> index = d.take_one_of({"rn", "rz", "rm", "rp"});
  if (!index) return std::nullopt;
  return static_cast<Rounding>(*index);
}

Rounding require_rounding(Decoder& d) {
  if (has_implicit_modifiers(d)) return take_rounding(d).value_or(Rounding::nearest_even);
  return static_cast<Rounding>(d.require_one_of({"rn", "rz", "rm", "rp"}));
}

bool take_ftz(Decoder& d, Type type) {
  constexpr TypeSet kFlushable{Type::f32, Type::f32x2, Type::f16, Type::f16x2};
  const bool always = type == Type::f32 && d.target() != 0 && d.target() < 20;
  return take_if(d, "ftz", kFlushable.has(type)) || always;
}

bool has_implicit_modifiers(const Decoder& d) {
  return d.ptx_version() != 0 && d.ptx_version() < 14;
}

Pipe float_pipe(Type type) {
  if (type == Type::f64) return Pipe::fp64;
  return kHalfTypes.has(type) ? Pipe::fp16 : Pipe::fp32;
}

}  // namespace heddle::isa
