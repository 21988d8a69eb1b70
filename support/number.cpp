#include "support/number.hpp"

#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include "support/suggest.hpp"

namespace heddle {
namespace {

template <class T, class... Base>
std::optional<T> parse_whole_text(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

/// Lower case, without a leading plus or digit separators.
std::string normalise(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string lower = to_lower(text);
  if (!lower.starts_with('_') && !lower.ends_with('_')) std::erase(lower, '_');
  return lower;
}

/// A long double holds every 64-bit integer; a double would round 9007199254740993.0.
std::optional<uint64_t> exact_integer(std::optional<long double> real) {
  const bool exact = real && *real >= 0 && *real < 0x1p64L && std::trunc(*real) == *real;
  return exact ? std::optional(static_cast<uint64_t>(*real)) : std::nullopt;
}

}  // namespace

std::optional<uint64_t> parse_unsigned(std::string_view text) {
  const std::string digits = normalise(text);
  for (const auto& [prefix, base] : {std::pair{"0x", 16}, {"0b", 2}, {"0o", 8}}) {
    if (digits.starts_with(prefix)) return parse_whole_text<uint64_t>(digits.substr(2), base);
  }
  if (const auto value = parse_whole_text<uint64_t>(digits, 10)) return value;
  return exact_integer(parse_whole_text<long double>(digits));
}

std::optional<uint64_t> parse_size(std::string_view text) {
  if (const auto plain = parse_unsigned(text)) return plain;
  const std::string lower = to_lower(text);
  const size_t split = lower.find_first_of(" bkmgt");
  const size_t start = lower.find_first_not_of(' ', split);
  if (start == std::string::npos) return std::nullopt;
  const std::optional<double> count = parse_real(lower.substr(0, split));
  const std::string suffix = lower.substr(start);
  if (!count) return std::nullopt;
  if (suffix == "b") return exact_integer(count);
  double scale = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    scale *= 1024;
    if (suffix == prefix || suffix == prefix + "b" || suffix == prefix + "ib") {
      return exact_integer(*count * scale);
    }
  }
  return std::nullopt;
}

std::optional<double> parse_real(std::string_view text) {
  if (const auto real = parse_whole_text<double>(normalise(text))) return real;
  if (const auto whole = parse_unsigned(text)) return static_cast<double>(*whole);
  return std::nullopt;
}

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

}  // namespace heddle
