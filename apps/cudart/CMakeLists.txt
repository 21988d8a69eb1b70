# The CUDA runtime. It has a folder of its own under lib, so that only the programs that are
# pointed at it find it in place of NVIDIA's.

pkg_check_modules(Compression REQUIRED IMPORTED_TARGET libzstd liblz4)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heddle)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CMAKE_INSTALL_RPATH $ORIGIN/..)

# link/symbols.txt becomes a line of C++ for each symbol.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS link/symbols.txt)
file(STRINGS link/symbols.txt symbols REGEX "^[^#]")
string(REPLACE " " ";" symbols "${symbols}")
set(declarations "")
foreach(symbol IN LISTS symbols)
  string(REGEX REPLACE "_(pt[sd][sz]|v[0-9])$" "" plain ${symbol})
  if(NOT plain STREQUAL symbol)
    string(APPEND declarations "CUDA_VARIANT(${symbol}, ${plain})\n")
  else()
    string(APPEND declarations "CUDA_SYMBOL(${symbol})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT cuda_symbols.inc CONTENT "${declarations}")
include_directories(${CMAKE_CURRENT_BINARY_DIR})

# What `heddle exec` needs too.
file(GLOB sources CONFIGURE_DEPENDS shared/*.cpp)
add_library(cudart_shared OBJECT ${sources})
target_link_libraries(cudart_shared PUBLIC heddle PkgConfig::Compression)

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp)
add_library(cudart_api OBJECT ${sources} link/fallbacks.cpp)
target_link_libraries(cudart_api PUBLIC heddle_options)

foreach(major 12 13)
  # _exit stays without a version, so that it can stand in for the C library's.
  file(CONFIGURE OUTPUT exports_${major}.map
       CONTENT "libcudart.so.${major} { global: cuda*; __cuda*; local: _Z*; };\n")
  add_library(cudart_${major} SHARED link/version.cpp)
  target_compile_definitions(cudart_${major} PRIVATE HEDDLE_CUDA_MAJOR=${major})
  target_link_libraries(cudart_${major} PRIVATE cudart_api cudart_shared)
  target_link_options(cudart_${major} PRIVATE -Wl,-z,nodelete,-Bsymbolic-functions
                      -Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports_${major}.map)
  set_target_properties(cudart_${major} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${major})
endforeach()

add_library(cudart_shim STATIC link/static_shim.cpp)
target_include_directories(cudart_shim PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(cudart_shim PRIVATE HEDDLE_BIN_TO_LIB="${HEDDLE_BIN_TO_LIB}")
set_target_properties(cudart_shim PROPERTIES OUTPUT_NAME cudart_static)

add_library(cuda_driver SHARED link/driver_stub.cpp)
set_target_properties(cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

set(libraries cudart_12 cudart_13 cudart_shim cuda_driver)
add_custom_target(heddle_cudart ALL)
add_dependencies(heddle_cudart ${libraries})
if(HEDDLE_INSTALL)
  install(TARGETS ${libraries} DESTINATION ${CMAKE_INSTALL_LIBDIR}/heddle)
endif()
