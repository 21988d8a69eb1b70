cmake_minimum_required(VERSION 3.25)

file(STRINGS include/heddle/version.hpp version REGEX "^#define HEDDLE_VERSION_[A-Z]+ [0-9]+$")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/heddle/version.hpp)
project(Heddle VERSION ${version} DESCRIPTION "A cycle-level GPU simulator" LANGUAGES CXX)

option(HEDDLE_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

include(cmake/toolchain.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/subproject.cmake)
endif()
include(cmake/layout.cmake)
include(cmake/dependencies.cmake)
include(cmake/bundle.cmake)

# One target per layer. They are object libraries because a static archive would drop the files
# that only register a policy, an instruction or a parameter.
function(heddle_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name}/*.cpp)
  if(sources)
    add_library(heddle_${name} OBJECT ${sources})
    target_link_libraries(heddle_${name} PRIVATE heddle_options ${ARGN})
    target_link_libraries(heddle PRIVATE heddle_${name})
  endif()
endfunction()

add_library(heddle SHARED)
target_link_libraries(heddle PUBLIC heddle_options)
target_link_options(heddle PRIVATE -Wl,-Bsymbolic-functions)
set_target_properties(heddle PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

heddle_layer(support yaml-cpp)
heddle_layer(arch Boost::headers)
heddle_layer(modules heddle_systemc)
heddle_layer(runtime yaml-cpp nlohmann_json::nlohmann_json)
set_source_files_properties(runtime/bundled.cpp PROPERTIES
                            COMPILE_DEFINITIONS HEDDLE_VERSION="${PROJECT_VERSION}")

# `product` is everything but the tests and benchmarks.
add_custom_target(product)
file(GLOB parts CONFIGURE_DEPENDS apps/*/CMakeLists.txt configs/CMakeLists.txt
     microbenchmarks/CMakeLists.txt workloads/CMakeLists.txt)
foreach(file IN LISTS parts)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  if(targets)
    add_dependencies(product ${targets})
  endif()
endforeach()

include(cmake/export.cmake)
if(HEDDLE_INSTALL)
  include(cmake/install.cmake)
endif()

if(HEDDLE_BUILD_TESTS)
  enable_testing()
  set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)
  block()
    set(Heddle_DIR ${HEDDLE_BUILD_PACKAGE})
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
    add_subdirectory(examples)
  endblock()
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
