// Where tests find the checkout and the build.
#pragma once

#include <string>

namespace heddle::test {

std::string source_directory();
std::string build_directory();

}  // namespace heddle::test
