target_link_libraries(${target} PRIVATE Heddle::heddle nlohmann_json::nlohmann_json)

foreach(plugin mistakes unfinished internal_policies)
  add_library(${plugin} MODULE ${folder}/plugins/${plugin}.cpp)
  set_target_properties(${plugin} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(${target} ${plugin})
endforeach()
target_link_libraries(mistakes PRIVATE Heddle::heddle)
target_link_libraries(unfinished PRIVATE Heddle::heddle)
target_link_libraries(internal_policies PRIVATE Heddle::internals)
add_dependencies(${target} heddle_cli take_turns mask_log)
