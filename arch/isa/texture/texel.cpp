#include "arch/isa/texture/texel.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <heddle/bits.hpp>

#include "arch/isa/float/half.hpp"

namespace heddle::isa {
namespace {

using Kind = TexelFormat::Kind;

constexpr unsigned kAlpha = 3;

int64_t largest(TexelFormat format) {
  const bool has_sign = format.kind == Kind::signed_integer || format.kind == Kind::snorm;
  return static_cast<int64_t>(low_bits(8U * format.channel_bytes - (has_sign ? 1 : 0)));
}

/// IEC 61966-2-1.
double from_srgb(double encoded) {
  return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

/// For a channel of one or two bytes.
[[gnu::noinline]] Word read_channel(TexelFormat format, unsigned channel, Word raw) {
  const unsigned spare_bits = 32 - 8U * format.channel_bytes;
  const int32_t extended = static_cast<int32_t>(raw << spare_bits) >> spare_bits;
  const auto as_float = [](double value) { return std::bit_cast<Word>(static_cast<float>(value)); };
  const auto scale = static_cast<double>(largest(format));
  switch (format.kind) {
    case Kind::signed_integer:
      return static_cast<Word>(extended);
    case Kind::real:
      return std::bit_cast<Word>(Half::low(raw).value());
    case Kind::snorm:
      return as_float(std::max(extended / scale, -1.0));
    case Kind::unorm:
      return as_float(raw / scale);
    case Kind::srgb:
      return as_float(channel == kAlpha ? raw / scale : from_srgb(raw / scale));
    default:
      return raw;
  }
}

Word write_channel(TexelFormat format, Word value) {
  const int64_t most = largest(format);
  const auto real = std::bit_cast<float>(value);
  switch (format.kind) {
    case Kind::signed_integer:
      return static_cast<Word>(std::clamp<int64_t>(static_cast<int32_t>(value), -most - 1, most));
    case Kind::unsigned_integer:
      return static_cast<Word>(std::min<int64_t>(value, most));
    case Kind::real:
      return format.channel_bytes == 2 ? Half::nearest(real).bits : value;
    default: {
      if (std::isnan(real)) return 0;
      const double fraction = std::clamp<double>(real, format.kind == Kind::snorm ? -1 : 0, 1);
      return static_cast<Word>(std::llround(fraction * static_cast<double>(most)));
    }
  }
}

}  // namespace

[[gnu::flatten]] Color read_texel(TexelFormat format, const std::byte* bytes) {
  const auto read = [&](unsigned channel, Word if_absent) {
    if (channel >= format.channels) return if_absent;
    const std::byte* from = bytes + channel * format.channel_bytes;
    Word raw = std::to_integer<Word>(from[0]);
    if (format.channel_bytes == sizeof(Word)) {  // No format converts these.
      std::memcpy(&raw, from, sizeof raw);
      return raw;
    }
    if (format.channel_bytes == 2) raw |= std::to_integer<Word>(from[1]) << 8;
    return read_channel(format, channel, raw);
  };
  return {read(0, 0), read(1, 0), read(2, 0),
          read(kAlpha, format.gives_integers() ? 1 : std::bit_cast<Word>(1.0F))};
}

void write_texel(TexelFormat format, const Color& color, std::byte* bytes) {
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    const Word raw = write_channel(format, color[channel]);
    std::memcpy(bytes + channel * format.channel_bytes, &raw, format.channel_bytes);
  }
}

}  // namespace heddle::isa
