// Finding a kernel by any of the names that people know it by.
#pragma once

#include <string>
#include <vector>

#include "arch/program/program.hpp"
#include "support/demangle.hpp"

namespace heddle {

/// The kernel that `name` means: by its PTX name, or else its demangled or short name, with or
/// without template arguments. A lone kernel answers to "". Throws an InputError with no location.
const Signature& find_kernel(const std::vector<Signature>& kernels, const std::string& name);

}  // namespace heddle
