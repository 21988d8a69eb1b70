# The libraries that Heddle builds on. scripts/packages.txt names their Debian packages.

find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(HEDDLE_IBERTY iberty REQUIRED)  # For its demangler.
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)

target_link_libraries(heddle_options INTERFACE fmt::fmt)

# SystemC checks at link time that its users name the standard that it was built with.
set(HEDDLE_SYSTEMC_STANDARD 201703L CACHE STRING "The C++ standard that SystemC was built with")
add_library(heddle_systemc INTERFACE)
target_link_libraries(heddle_systemc INTERFACE PkgConfig::SystemC)
target_compile_definitions(heddle_systemc INTERFACE SC_CPLUSPLUS=${HEDDLE_SYSTEMC_STANDARD})
