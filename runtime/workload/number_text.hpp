// Tells numbers that were printed from numbers that were dumped, whatever the file is called.
#pragma once

#include <string_view>

namespace heddle {

/// Whether `bytes` are all text, of which most words outside comment lines are numbers.
bool is_number_text(std::string_view bytes);

}  // namespace heddle
