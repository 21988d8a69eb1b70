# Makes the target heddle_systemc, if SystemC is found, for Heddle's build and for its users'.

if(TARGET heddle_systemc)
  return()
endif()

# Of SystemC's two builds, one installs only a file for pkg-config and the other only a package.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(HeddleSystemC QUIET systemc)
endif()
find_path(HEDDLE_SYSTEMC_HEADERS systemc.h HINTS ${HeddleSystemC_INCLUDE_DIRS})
find_library(HEDDLE_SYSTEMC_LIBRARY systemc HINTS ${HeddleSystemC_LIBRARY_DIRS})
if(NOT HEDDLE_SYSTEMC_HEADERS OR NOT HEDDLE_SYSTEMC_LIBRARY)
  return()
endif()

# Its users must name the C++ standard that it was built with, which is part of a symbol's name.
file(STRINGS "${HEDDLE_SYSTEMC_LIBRARY}" _heddle_symbol LIMIT_COUNT 1
     REGEX "sc_api_version_[0-9_]+cxx[0-9]+L")
string(REGEX REPLACE ".*cxx([0-9]+L).*" "\\1" _heddle_standard "${_heddle_symbol}")

add_library(heddle_systemc UNKNOWN IMPORTED GLOBAL)
set_target_properties(heddle_systemc PROPERTIES
  IMPORTED_LOCATION "${HEDDLE_SYSTEMC_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${HEDDLE_SYSTEMC_HEADERS}"
  INTERFACE_COMPILE_OPTIONS "${HeddleSystemC_CFLAGS_OTHER}"
  INTERFACE_COMPILE_DEFINITIONS SC_CPLUSPLUS=${_heddle_standard})
