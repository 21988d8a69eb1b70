# HEDDLE_SANITIZE builds the product with AddressSanitizer and UBSan; scripts/test-sanitized uses it.
# This file comes after the product's targets and before the tests. Those are only linked with the
# sanitizers, so ccache has their objects already from the ordinary build.

option(HEDDLE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
if(NOT HEDDLE_SANITIZE)
  return()
endif()

# Undefined behaviour traps, and AddressSanitizer reports the trap. GCC's own UBSan reports go only
# to standard error, where a test that expects a failure would swallow them.
function(heddle_sanitize folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  # The last is a step of the build, and the others go into users' programs.
  list(REMOVE_ITEM targets cudart_12 cudart_13 cudart_shim cuda_driver getenv_hook write_references)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "UTILITY|INTERFACE")
      target_compile_options(${target} PRIVATE -Og -g1 -w -UNDEBUG -D_GLIBCXX_ASSERTIONS
        -fsanitize=address,undefined -fsanitize-undefined-trap-on-error
        -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.)
      target_link_options(${target} PRIVATE -fsanitize=address)
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    heddle_sanitize(${child})
  endforeach()
endfunction()

heddle_sanitize(${PROJECT_SOURCE_DIR})
add_link_options(-fsanitize=address)
