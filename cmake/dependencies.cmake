# The libraries that Heddle builds on. scripts/packages.txt names their Debian packages.

find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_library(HEDDLE_IBERTY iberty REQUIRED)  # For its demangler.
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)  # Its name before 0.8.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/HeddleSystemC.cmake)
if(NOT TARGET heddle_systemc)
  message(FATAL_ERROR "SystemC was not found. Install it, or add its prefix to CMAKE_PREFIX_PATH.")
endif()

target_link_libraries(heddle_options INTERFACE fmt::fmt)
