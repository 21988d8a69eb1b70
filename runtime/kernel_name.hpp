// C++ kernels have mangled names in PTX. People know them by the names in their source.
#pragma once

#include <string>
#include <vector>

#include "arch/program/program.hpp"

namespace heddle {

/// "ns::scale<4>(float*)" for its mangled name. Any other name comes back as it is.
std::string demangle(const std::string& name);
/// "ns::scale<4>".
std::string short_name(const std::string& name);

/// The kernel that `name` means: by its PTX name, or else its demangled or short name, with or
/// without template arguments. A lone kernel answers to "". Throws an InputError with no location.
const Signature& find_kernel(const std::vector<Signature>& kernels, const std::string& name);

}  // namespace heddle
