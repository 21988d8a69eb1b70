// C++ kernels have mangled names in PTX. People know them by the names in their source.
#pragma once

#include <string>
#include <vector>

namespace heddle {

/// "ns::scale<4>(float*)" for its mangled name. Any other name comes back as it is.
std::string demangle(const std::string& name);
/// "ns::scale<4>", without anonymous namespaces or those that nvcc makes up.
std::string short_name(const std::string& name);
/// Every name that the kernel answers to, from the symbol itself to "ns::scale". Some may be equal.
std::vector<std::string> names_of(const std::string& name);

}  // namespace heddle
