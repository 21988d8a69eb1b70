// Text for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// "1,234,567".
std::string format_count(uint64_t count);
/// "1 launch" or "2 launches". The plural is the noun and an s unless it is given.
std::string format_count(uint64_t count, std::string_view noun, std::string_view plural = {});
/// "96 KiB", in the largest unit that divides the size.
std::string format_bytes(uint64_t bytes);
/// "0.25 s", "3 min 20 s" or "2 h 5 min".
std::string format_duration(double seconds);
/// "93.8%" for 0.9375.
std::string format_percent(double fraction);
/// A bar that fills `fraction` of `width` columns, padded to that width.
std::string format_bar(double fraction, unsigned width);

std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// Lines of at most `width` columns, broken at spaces.
std::vector<std::string> wrap(std::string_view text, size_t width);

/// The columns that UTF-8 text takes, at one for each character.
size_t display_width(std::string_view text);
/// The text, ending in "..." if it had to be cut to fit.
std::string shorten(std::string_view text, size_t width);

void append_utf8(std::string& text, char32_t code);
/// The text with each byte that is not UTF-8 replaced by U+FFFD.
std::string valid_utf8(std::string_view text);
/// The first character of the text, for a message: "no-break space (U+00A0)" or "byte 0xE9".
std::string name_character(std::string_view text);
/// As valid_utf8, with invisible and control characters other than line ends and tabs spelt out,
/// so that a message shows them and a terminal does not obey them.
std::string printable(std::string_view text);

}  // namespace heddle
