cmake_minimum_required(VERSION 3.25)
project(Heddle VERSION 1.0.0 DESCRIPTION "A cycle-level GPU simulator" LANGUAGES CXX)

option(HEDDLE_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

include(cmake/toolchain.cmake)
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

if(HEDDLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
