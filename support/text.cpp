#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/locale/utf.hpp>
#include <cmath>
#include <cstdlib>
#include <iterator>

#include "support/suggest.hpp"

namespace heddle {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

constexpr char32_t kReplacement = 0xfffd;

bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

/// Removes the first character of `text` and returns it.
char32_t take_character(std::string_view& text) {
  const char* next = text.data();
  const char32_t code = Utf8::decode(next, text.data() + text.size());
  const bool is_valid = boost::locale::utf::is_valid_codepoint(code);
  text.remove_prefix(is_valid ? next - text.data() : 1);
  return is_valid ? code : kReplacement;
}

bool is_invisible(char32_t code) {
  return (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code <= 0xa0) ||
         (code >= 0x2000 && code <= 0x200f) || (code >= 0x2028 && code <= 0x202f) || code == 0xfeff;
}

bool locale_is_utf8() {
  for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != 0) return to_lower(value).find("utf") != std::string::npos;
  }
  return false;
}

}  // namespace

std::string format_count(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string format_count(uint64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (plural.empty()) return fmt::format("{} {}s", format_count(count), noun);
  return fmt::format("{} {}", format_count(count), plural);
}

std::string format_bytes(uint64_t bytes) {
  for (const auto& [shift, unit] : {std::pair{40, "TiB"}, {30, "GiB"}, {20, "MiB"}, {10, "KiB"}}) {
    if (bytes != 0 && std::countr_zero(bytes) >= shift) {
      return fmt::format("{} {}", bytes >> shift, unit);
    }
  }
  return format_count(bytes, "byte");
}

std::string format_duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.2f} s", seconds);
  const auto whole = static_cast<uint64_t>(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string format_percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string format_bar(double fraction, unsigned width) {
  static constexpr std::array kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const bool blocks = locale_is_utf8();
  const double columns = std::clamp(fraction, 0.0, 1.0) * width;
  const long eighths = blocks ? std::lround(columns * 8) : std::lround(columns) * 8;
  std::string bar;
  for (long i = 0; i < eighths / 8; ++i) bar += blocks ? "█" : "#";
  bar += kEighths[eighths % 8];
  return bar.append(width - (eighths + 7) / 8, ' ');
}

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::vector<std::string> wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  for (const std::string& word : split(text, ' ')) {
    if (lines.empty() || display_width(lines.back()) + 1 + display_width(word) > width) {
      lines.push_back(word);
    } else {
      lines.back() += ' ' + word;
    }
  }
  return lines;
}

size_t display_width(std::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), is_continuation);
}

std::string shorten(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string start;
  for (size_t i = 3; i < width && !text.empty(); ++i) append_utf8(start, take_character(text));
  return start + "...";
}

void append_utf8(std::string& text, char32_t code) { Utf8::encode(code, std::back_inserter(text)); }

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) append_utf8(valid, take_character(text));
  return valid;
}

std::string name_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const char32_t code = take_character(text);
  if (code < 0x80 || code == kReplacement) return fmt::format("byte 0x{:02X}", lead);
  std::string shown;
  append_utf8(shown, code);
  const std::string name = code == 0xa0         ? "no-break space"
                           : code == 0xfeff     ? "byte-order mark"
                           : is_invisible(code) ? "invisible character"
                                                : "'" + shown + "'";
  return fmt::format("{} (U+{:04X})", name, static_cast<uint32_t>(code));
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const char32_t code = take_character(text);
    if (is_invisible(code)) {
      shown += fmt::format("<U+{:04X}>", static_cast<uint32_t>(code));
    } else {
      append_utf8(shown, code);
    }
  }
  return shown;
}

}  // namespace heddle
