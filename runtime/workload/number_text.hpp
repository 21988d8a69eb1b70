// Tells numbers that were printed from numbers that were dumped, whatever the file is called.
#pragma once

#include <string_view>

namespace heddle {

/// So many bytes at its start tell what a file is.
inline constexpr size_t kNumberTextSample = 64 << 10;

/// Whether `bytes` are all text, of which most words outside comment lines are numbers.
bool is_number_text(std::string_view bytes);

}  // namespace heddle
