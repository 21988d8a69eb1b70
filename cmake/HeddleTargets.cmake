# Makes the targets that users link, alike for find_package and for FetchContent. docs/extending.md
# describes them. Those whose own libraries are missing are left out.

# `library` is the target of libheddle, whose own include paths and flags stay out of the user's.
function(heddle_make_targets library api_directory internals_directory)
  add_library(Heddle::heddle INTERFACE IMPORTED GLOBAL)
  target_include_directories(Heddle::heddle INTERFACE "${api_directory}")
  target_compile_features(Heddle::heddle INTERFACE cxx_std_20)
  target_link_libraries(Heddle::heddle INTERFACE $<LINK_ONLY:${library}>)

  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/HeddleSystemC.cmake")
  if(NOT TARGET heddle_systemc)
    return()
  endif()
  add_library(Heddle::systemc INTERFACE IMPORTED GLOBAL)
  target_link_libraries(Heddle::systemc INTERFACE Heddle::heddle heddle_systemc)

  find_package(fmt QUIET GLOBAL)
  if(NOT TARGET fmt::fmt)
    return()
  endif()
  add_library(Heddle::internals INTERFACE IMPORTED GLOBAL)
  target_link_libraries(Heddle::internals INTERFACE Heddle::systemc fmt::fmt)
  target_include_directories(Heddle::internals INTERFACE "${internals_directory}")
  target_compile_definitions(Heddle::internals INTERFACE HEDDLE_USES_INTERNALS)
  # The first stamps the plug-in with the version. Without the second it could get registries of
  # its own.
  target_compile_options(Heddle::internals INTERFACE "SHELL:-include heddle/version.hpp"
                         -fvisibility=default -ffp-contract=off)
endfunction()
