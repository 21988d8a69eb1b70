// PTX text to a syntax tree.
#pragma once

#include <string>
#include <string_view>

#include "arch/ptx/syntax.hpp"

namespace heddle::ptx {

/// Throws an InputError with the line and column of the first mistake in syntax. The tree points
/// into `text`. `warp_size` is the value of WARP_SZ.
File parse(const std::string& file_name, std::string_view text, unsigned warp_size);

/// The file's .address_size, found without parsing the rest. It may throw as parse() does.
unsigned address_bits_of(const std::string& file_name, std::string_view text);

}  // namespace heddle::ptx
