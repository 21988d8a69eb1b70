#include "runtime/workload/number_text.hpp"

#include <algorithm>
#include <string>

#include "runtime/workload/element.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

constexpr std::string_view kSeparators = " \t\n\r,;:|[](){}\"";

/// The start of the file. Without its mark, UTF-16 is as likely to be an array of small numbers.
std::string sample_of(std::string_view bytes) {
  const std::string sample(bytes.substr(0, kNumberTextSample));
  return has_byte_order_mark(sample) ? to_utf8(sample).value_or("") : sample;
}

bool is_control(char c) { return c >= 0 && c < ' ' && c != '\t' && c != '\n' && c != '\r'; }

}  // namespace

bool is_number_text(std::string_view bytes) {
  std::string text = sample_of(bytes);
  if (std::ranges::any_of(text, is_control)) return false;
  // A run of digits alone is as likely to be a pattern of bytes.
  if (text.find_first_of(kSeparators) == std::string::npos && text.find('.') == std::string::npos)
    return false;
  std::ranges::replace(text, '\r', '\n');
  size_t numbers = 0;
  size_t others = 0;
  for (std::string& line : split(text, '\n')) {
    if (line.starts_with('#') || line.starts_with('%')) continue;
    std::ranges::replace_if(
        line, [](char c) { return kSeparators.find(c) != std::string::npos; }, ' ');
    for (const std::string& word : split(line, ' ')) {
      if (!word.empty()) ++(parse_number(word) ? numbers : others);
    }
  }
  return numbers > others;
}

}  // namespace heddle
