#include "support/encoding.hpp"

#include <iconv.h>

#include <bit>
#include <cerrno>
#include <cstdint>
#include <system_error>

namespace heddle {
namespace {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
constexpr std::string_view kLittleEndianMark = "\xff\xfe";
constexpr std::string_view kBigEndianMark = "\xfe\xff";

std::optional<std::string> convert(std::string& bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (std::bit_cast<intptr_t>(converter) == -1)
    throw std::system_error(errno, std::generic_category(), encoding);
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t left = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return left == 0 ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace

bool has_byte_order_mark(std::string_view bytes) {
  return bytes.starts_with(kUtf8Mark) || bytes.starts_with(kLittleEndianMark) ||
         bytes.starts_with(kBigEndianMark);
}

// The first character names the encoding, as in section 5.2 of the YAML specification.
std::optional<std::string> to_utf8(std::string bytes) {
  std::optional<std::string> text;
  if (bytes.starts_with(kBigEndianMark) || bytes.starts_with('\0')) {
    text = convert(bytes, "UTF-16BE");
  } else if (bytes.starts_with(kLittleEndianMark) || (bytes.size() > 1 && bytes[1] == '\0')) {
    text = convert(bytes, "UTF-16LE");
  } else {
    text = std::move(bytes);
  }
  if (text && text->starts_with(kUtf8Mark)) text->erase(0, kUtf8Mark.size());
  return text;
}

}  // namespace heddle
