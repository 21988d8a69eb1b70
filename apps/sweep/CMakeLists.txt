# The sweep command, and the bundled studies: each studies/NAME.yaml is the study NAME.

pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_sweep OBJECT ${sources})
target_link_libraries(heddle_sweep PRIVATE heddle_options PkgConfig::xxHash)
target_link_libraries(heddle_cli PRIVATE heddle_sweep)

file(GLOB studies CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} studies/*.yaml)
heddle_bundle(bundled_studies . ${studies})
