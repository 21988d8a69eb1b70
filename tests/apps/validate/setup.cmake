add_dependencies(${target} heddle_cli)

# Holds each preset's quick microbenchmarks to their bounds.
file(GLOB references CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/apps/validate/microbenchmarks/references/*.yaml)
foreach(file IN LISTS references)
  cmake_path(GET file STEM preset)
  add_test(NAME Validation.${preset} COMMAND heddle_cli validate --quick --threads 1 ${preset})
endforeach()
