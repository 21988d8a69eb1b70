// Writing results so that a reader finds the old file or the whole new one, never a part.
// The path "-" is standard output.
#pragma once

#include <string>
#include <string_view>

#include "support/error.hpp"

namespace heddle {

/// Throws the InputError that write_file would, as far as can be known, and changes nothing.
void check_writable(const std::string& path, const SourceLocation& named_at = {});

/// Writes beside `path` and renames. Devices and pipes are written in place, and a symbolic link
/// is followed. Throws an InputError on failure, and then leaves no file behind.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace heddle
