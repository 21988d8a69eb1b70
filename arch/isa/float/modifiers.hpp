// What happens to the inputs and the result of a floating-point instruction: rounding, flushing of
// subnormals, clamping, and the choice of a NaN.
#pragma once

#include <bit>
#include <cmath>

#include "arch/isa/float/half.hpp"
#include "arch/isa/float/rounding.hpp"
#include "arch/isa/forms.hpp"

namespace heddle::isa {

/// In single and half precision, every NaN that the hardware computes is all ones but the sign.
inline float canonical(float value) {
  return choose(std::isnan(value), std::bit_cast<float>(~kSignBit), value);
}

inline double quiet(double nan) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(nan) | uint64_t{1} << 51);
}

/// In double precision a NaN input passes through, quietened; the last of `inputs` takes
/// precedence. An invalid operation on numbers gives the default NaN.
template <class... Inputs>
double propagate_nan(double result, Inputs... inputs) {
  auto nan = std::bit_cast<double>(uint64_t{0xfff8} << 48);
  ((nan = choose(std::isnan(inputs), inputs, nan)), ...);
  return choose(std::isnan(result), quiet(nan), result);
}

struct FloatMode {
  Rounding rounding = Rounding::nearest_even;
  bool ftz = false;
  bool sat = false;
  bool relu = false;

  bool operator==(const FloatMode&) const = default;

  float input(float value) const {
    const auto word = std::bit_cast<Word>(value);
    return std::bit_cast<float>(word & ~(flush_mask(word & kInfinityBits) & ~kSignBit));
  }

  template <HalfFormat T>
  T input(T value) const {
    return {value.bits & ~(flush_mask(value.bits & T::kExponentMask) & 0x7fff)};
  }

  /// .sat clamps to [0, 1] and makes NaN 0. .relu makes a negative number 0.
  float clamp(float value) const {
    const Word to_zero =
        (mask_if(sat) & ~mask_if(value > 0)) | (mask_if(relu) & mask_if(value <= 0));
    const Word to_one = mask_if(sat) & mask_if(value > 1);
    return std::bit_cast<float>((std::bit_cast<Word>(value) & ~to_zero & ~to_one) |
                                (std::bit_cast<Word>(1.0F) & to_one));
  }

  float output(float value) const { return canonical(clamp(input(value))); }

  /// The hardware flushes a result that would be subnormal if it were rounded to full precision,
  /// even where rounding it as a subnormal reaches the least normal number. `doubled` tells: it is
  /// twice the exact result, rounded.
  float output(float value, float doubled) const {
    // Beside a larger value, `doubled` may be what is left of two overflows.
    const Word is_tiny =
        mask_if(std::abs(value) <= 0x1p-126F) & mask_if(std::abs(doubled) < 0x1p-125F);
    const Word flushed = mask_if(ftz) & is_tiny & ~kSignBit;
    return output(std::bit_cast<float>(std::bit_cast<Word>(value) & ~flushed));
  }

  template <HalfFormat T>
  T output(float value) const {
    const Word flushed = mask_if(ftz) & mask_if(std::abs(value) < T::kRoundsToNormal) & 0x7fff;
    return {T::nearest(clamp(value)).bits & ~flushed};
  }

 private:
  Word flush_mask(Word exponent) const { return mask_if(ftz) & mask_if(exponent == 0); }
};

/// Takes .rn, .rz, .rm or .rp.
std::optional<Rounding> take_rounding(Decoder& d);
/// The same where one must be there. PTX before 1.4 rounded to nearest without saying so.
Rounding require_rounding(Decoder& d);
/// Takes .ftz if `type` allows it. Targets before sm_20 always flush single precision.
bool take_ftz(Decoder& d, Type type);
/// Whether the module is from before PTX 1.4, where .approx and .ftz were understood.
bool has_implicit_modifiers(const Decoder& d);

Pipe float_pipe(Type type);

/// Runs a handler under the rounding of its FloatMode. The handler's loads and stores cannot cross
/// the calls that switch the mode, and so neither can the arithmetic between them.
template <Handler::ForWarp kHandler>
void directed(Context& context) {
  const HostRounding rounding(mode_as<FloatMode>(context.operation->mode).rounding);
  kHandler(context);
}

/// As lanewise, for a function whose host arithmetic must round as `mode` says.
template <auto kFunction>
Handler rounded_lanewise(const Decoder& d, FloatMode mode) {
  if (mode.rounding == Rounding::nearest_even) return lanewise<kFunction>(d);
  return use_vector_path(d.config()) ? directed<all_lanes<kFunction>>
                                     : directed<each_lane<kFunction>>;
}

}  // namespace heddle::isa
