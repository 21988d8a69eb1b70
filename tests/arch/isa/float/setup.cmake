# MPFR is the oracle for rounding.
find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
target_link_libraries(${target} PRIVATE PkgConfig::MPFR)
