// C++ kernels have mangled names in PTX. People know them by the names in their source.
#pragma once

#include <string>

namespace heddle {

/// "ns::scale<4>(float*)" for its mangled name. Any other name comes back as it is.
std::string demangle(const std::string& name);
/// "ns::scale<4>".
std::string short_name(const std::string& name);

}  // namespace heddle
