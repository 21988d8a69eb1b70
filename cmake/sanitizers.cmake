# HEDDLE_SANITIZE builds the product with sanitizers: `address` is AddressSanitizer and UBSan, for
# scripts/test-sanitized, and `thread` is ThreadSanitizer, for scripts/test-races.
# This file comes after the product's targets and before the tests. Those are only linked with the
# sanitizers, so ccache has their objects already from the ordinary build.

set(HEDDLE_SANITIZE "" CACHE STRING "The sanitizer to build with: address, thread, or empty")
if(NOT HEDDLE_SANITIZE)
  return()
endif()

if(HEDDLE_SANITIZE STREQUAL "address")
  # Undefined behaviour traps, and AddressSanitizer reports the trap. GCC's own UBSan reports go
  # only to standard error, where a test that expects a failure would swallow them. The three checks
  # left out go before most accesses, and AddressSanitizer reports an access that they would stop.
  set(checks -fsanitize=address,undefined -fsanitize-undefined-trap-on-error
             -fno-sanitize=null,object-size,pointer-overflow -UNDEBUG -D_GLIBCXX_ASSERTIONS)
elseif(HEDDLE_SANITIZE STREQUAL "thread")
  set(checks -fsanitize=thread)
else()
  message(FATAL_ERROR "HEDDLE_SANITIZE must be address or thread, not '${HEDDLE_SANITIZE}'.")
endif()

function(heddle_sanitize folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  # The last is a step of the build, and the others go into users' programs.
  list(REMOVE_ITEM targets cudart_12 cudart_13 cudart_shim cuda_driver getenv_hook write_references)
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
