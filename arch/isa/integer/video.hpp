// What the scalar and the SIMD video instructions share: the operation on two extended fields.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "arch/isa/forms.hpp"
#include "arch/isa/integer/words.hpp"

namespace heddle::isa {

enum class VideoOp : uint8_t {
  eq,
  ne,
  lt,
  le,
  gt,
  ge,
  add,
  sub,
  avrg,
  absdiff,
  min,
  max,
  shl,
  shr
};

/// Stands for whichever comparison the instruction's modifier names.
inline constexpr VideoOp kVideoSet = VideoOp::eq;

inline int64_t apply(VideoOp op, int64_t a, int64_t b) {
  switch (op) {
    case VideoOp::eq:
      return a == b;
    case VideoOp::ne:
      return a != b;
    case VideoOp::lt:
      return a < b;
    case VideoOp::le:
      return a <= b;
    case VideoOp::gt:
      return a > b;
    case VideoOp::ge:
      return a >= b;
    case VideoOp::add:
      return a + b;
    case VideoOp::sub:
      return a - b;
    case VideoOp::avrg:
      return (a + b + (a + b >= 0)) >> 1;
    case VideoOp::absdiff:
      return std::abs(a - b);
    case VideoOp::min:
      return std::min(a, b);
    case VideoOp::max:
      return std::max(a, b);
    case VideoOp::shl:
      return field(a << b, 0, 34, true);  // The intermediate result has 34 bits.
    default:
      return a >> b;
  }
}

/// The modifiers that every video instruction has.
struct VideoForm {
  VideoOp op : 4;
  bool d_signed : 1;
  bool a_signed : 1;
  bool b_signed : 1;
  bool saturates : 1;

  static VideoForm take(Decoder& d, VideoOp op) {
    VideoForm form{};
    if (op == kVideoSet) {
      form.op = static_cast<VideoOp>(d.require_one_of({"eq", "ne", "lt", "le", "gt", "ge"}));
    } else {
      form.op = op;
      form.d_signed = is_signed(d.take_type(kWordTypes));
      form.saturates = d.take("sat");
    }
    form.a_signed = is_signed(d.take_type(kWordTypes));
    form.b_signed = is_signed(d.take_type(op >= VideoOp::shl ? TypeSet{Type::u32} : kWordTypes));
    return form;
  }

  /// The operation's result, for a destination field of `size` bits.
  int64_t operator()(int64_t a, int64_t b, unsigned size) const {
    const int64_t result = apply(op, a, b);
    return saturates ? saturate(result, size, d_signed) : result;
  }
};

}  // namespace heddle::isa
