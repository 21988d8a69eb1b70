#include "tests/harness/paths.hpp"

namespace heddle::test {

std::string source_directory() { return HEDDLE_SOURCE_DIR; }
std::string build_directory() { return HEDDLE_BUILD_DIR; }

}  // namespace heddle::test
