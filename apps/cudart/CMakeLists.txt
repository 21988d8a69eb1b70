# The CUDA runtime and driver. They have a folder of their own under lib, so that only the programs
# that are pointed at them find them in place of NVIDIA's.

pkg_check_modules(Compression REQUIRED IMPORTED_TARGET libzstd liblz4)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heddle)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# Turns a list of symbols into a line of C++ for each. A variant is for per-thread default streams.
# With VERSIONS, a name that ends in _v2 or the like stands for the plain function.
function(declare_symbols list output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(STRINGS ${list} symbols REGEX "^[^#]")
  string(REPLACE " " ";" symbols "${symbols}")
  set(declarations "")
  foreach(symbol IN LISTS symbols)
    if(symbol MATCHES "^(.*)_pt[sd][sz]$")
      string(APPEND declarations "CUDA_VARIANT(${symbol}, ${CMAKE_MATCH_1})\n")
    elseif(VERSIONS IN_LIST ARGN AND symbol MATCHES "^(.*)_v[0-9]$")
      string(APPEND declarations "CUDA_VERSION(${symbol}, ${CMAKE_MATCH_1})\n")
    else()
      string(APPEND declarations "CUDA_SYMBOL(${symbol})\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "${declarations}")
endfunction()
declare_symbols(link/symbols.txt cuda_symbols.inc VERSIONS)
declare_symbols(link/driver_symbols.txt cuda_driver_symbols.inc)
include_directories(${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})

# What `heddle exec` needs too.
file(GLOB sources CONFIGURE_DEPENDS shared/*.cpp)
heddle_join(sources)
add_library(cudart_shared OBJECT ${sources})
target_link_libraries(cudart_shared PUBLIC heddle PkgConfig::Compression)

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp driver/*.cpp)
heddle_join(sources)
add_library(heddle_cuda MODULE ${sources})
target_link_libraries(heddle_cuda PRIVATE cudart_shared)
target_link_options(heddle_cuda PRIVATE -Wl,-z,nodelete,-Bsymbolic-functions)
set_target_properties(heddle_cuda PROPERTIES INSTALL_RPATH $ORIGIN/..)

# The libraries that programs link; see link/loader.hpp.
function(add_front name symbols)
  add_library(${name} SHARED link/front.cpp link/loader.cpp ${ARGN})
  target_compile_definitions(${name} PRIVATE HEDDLE_SYMBOLS="${symbols}")
  target_compile_options(${name} PRIVATE -fno-exceptions)
  target_link_options(${name} PRIVATE -Wl,--as-needed,-z,nodelete)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH "" SKIP_BUILD_RPATH ON)
endfunction()

foreach(major 12 13)
  # The other symbols stay without a version, so that they can stand in for other libraries'.
  file(CONFIGURE OUTPUT exports_${major}.map
       CONTENT "libcudart.so.${major} { global: cuda*; __cuda*; local: _Z*; };\n")
  add_front(cudart_${major} cuda_symbols.inc link/compilers.cpp link/version.cpp)
  target_compile_definitions(cudart_${major} PRIVATE HEDDLE_CUDA_MAJOR=${major})
  target_link_options(cudart_${major} PRIVATE
                      -Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports_${major}.map)
  set_target_properties(cudart_${major} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${major})
endforeach()

add_front(cuda_driver cuda_driver_symbols.inc)
set_target_properties(cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_library(cudart_shim STATIC link/static_shim.cpp)
target_compile_definitions(cudart_shim PRIVATE HEDDLE_BIN_TO_LIB="${HEDDLE_BIN_TO_LIB}")
set_target_properties(cudart_shim PROPERTIES OUTPUT_NAME cudart_static)

set(libraries heddle_cuda cudart_12 cudart_13 cudart_shim cuda_driver)
add_custom_target(heddle_cudart ALL)
add_dependencies(heddle_cudart ${libraries})
if(HEDDLE_INSTALL)
  install(TARGETS ${libraries} DESTINATION ${CMAKE_INSTALL_LIBDIR}/heddle)
endif()
