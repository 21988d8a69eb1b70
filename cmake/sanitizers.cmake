# HEDDLE_SANITIZE builds the product with sanitizers: `address` is AddressSanitizer and UBSan, for
# scripts/test-sanitized, and `thread` is ThreadSanitizer, for scripts/test-races.
# This file comes after the product's targets and before the tests. Those are only linked with the
# sanitizers, so ccache has their objects already from the ordinary build.

set(HEDDLE_SANITIZE "" CACHE STRING "The sanitizer to build with: address, thread, or empty")
if(NOT HEDDLE_SANITIZE)
  return()
endif()

# The last is a step of the build, and the others go into users' programs.
set(plain_targets cudart_12 cudart_13 cudart_shim cuda_driver getenv_hook write_references)

# Moves a layer's files that match `pattern` to a plain target, whose objects ccache has already.
# They are linked last, so an inline function that they share with the rest is instrumented.
function(heddle_leave_plain layer pattern)
  get_target_property(sources ${layer} SOURCES)
  get_target_property(libraries ${layer} LINK_LIBRARIES)
  set(plain_sources ${sources})
  list(FILTER plain_sources INCLUDE REGEX "${pattern}")
  list(REMOVE_ITEM sources ${plain_sources})
  set_property(TARGET ${layer} PROPERTY SOURCES ${sources})
  add_library(${layer}_plain OBJECT ${plain_sources})
  target_link_libraries(${layer}_plain PRIVATE ${libraries})
  target_link_libraries(heddle PRIVATE ${layer}_plain)
  set(plain_targets ${plain_targets} ${layer}_plain PARENT_SCOPE)
endfunction()

if(HEDDLE_SANITIZE STREQUAL "address")
  # Undefined behaviour traps, and AddressSanitizer reports the trap. GCC's own UBSan reports go
  # only to standard error, where a test that expects a failure would swallow them. The three checks
  # left out go before most accesses, and AddressSanitizer reports an access that they would stop.
  set(checks -fsanitize=address,undefined -fsanitize-undefined-trap-on-error
             -fno-sanitize=null,object-size,pointer-overflow -UNDEBUG -D_GLIBCXX_ASSERTIONS)
elseif(HEDDLE_SANITIZE STREQUAL "thread")
  set(checks -fsanitize=thread)
  # These run only before and after a launch, on the thread that launches.
  heddle_leave_plain(heddle_arch "/arch/(lowering|ptx)/")
  heddle_leave_plain(heddle_runtime "/runtime/(results|session|workload)/")
  list(APPEND plain_targets heddle_api)
else()
  message(FATAL_ERROR "HEDDLE_SANITIZE must be address or thread, not '${HEDDLE_SANITIZE}'.")
endif()

function(heddle_sanitize folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets ${plain_targets})
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "UTILITY|INTERFACE")
      continue()
    endif()
    target_compile_options(${target} PRIVATE -Og -g1 -w ${checks}
                           -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.)
    target_link_options(${target} PRIVATE -fsanitize=${HEDDLE_SANITIZE})
    if(NOT target STREQUAL "product_headers")
      heddle_use_precompiled(${target} product_headers)
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    heddle_sanitize(${child})
  endforeach()
endfunction()

heddle_precompile(product_headers product.hpp)
heddle_sanitize(${PROJECT_SOURCE_DIR})
add_link_options(-fsanitize=${HEDDLE_SANITIZE})
