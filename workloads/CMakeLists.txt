# Each folder NAME holds a bundled workload: NAME.cu or NAME.py, the NAME.ptx that
# scripts/regenerate-ptx compiles from it, NAME.yaml, and a reference.cpp that computes its inputs
# and expected results on the CPU (see reference.hpp).

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cu */*.ptx */*.yaml)
heddle_bundle(bundled_workloads workloads ${files})

file(GLOB references CONFIGURE_DEPENDS */reference.cpp)
add_executable(write_references reference.cpp ${references})
target_link_libraries(write_references PRIVATE heddle_options)
set_target_properties(write_references PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_command(OUTPUT references.stamp DEPENDS write_references VERBATIM
  COMMAND write_references ${HEDDLE_DATA_DIRECTORY}/workloads
  COMMAND ${CMAKE_COMMAND} -E touch references.stamp
  COMMENT "Computing the workloads' inputs and expected results")
add_custom_target(workload_data ALL DEPENDS references.stamp)
add_dependencies(bundled_workloads workload_data)
