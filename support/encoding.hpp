// The encodings in which editors save text. The C library does the decoding.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heddle {

bool has_byte_order_mark(std::string_view bytes);

/// Text that starts with a byte-order mark or an ASCII character, as UTF-8 without the mark. What
/// is not UTF-16 passes as it is, so a comment may be in any code page. Nothing for damaged UTF-16.
std::optional<std::string> to_utf8(std::string bytes);

}  // namespace heddle
