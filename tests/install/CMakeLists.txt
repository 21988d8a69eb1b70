# A user's project that fetches Heddle from the git URL that it is given, and builds the examples
# against it. scripts/check-install runs it.

cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Heddle GIT_REPOSITORY ${URL} GIT_TAG ${TAG} SOURCE_DIR ${CLONE}
                     OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(Heddle)

add_subdirectory(${heddle_SOURCE_DIR}/examples examples)

file(WRITE ${PROJECT_BINARY_DIR}/private.cpp [[
#include <heddle/heddle.hpp>
#if __has_include(<support/config.hpp>) || __has_include(<arch/state/warp.hpp>)
#error "Heddle's own folders are on the user's include path"
#endif
]])
add_library(private OBJECT ${PROJECT_BINARY_DIR}/private.cpp)
target_link_libraries(private PRIVATE Heddle::heddle)
