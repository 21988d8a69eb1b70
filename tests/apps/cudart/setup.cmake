target_link_libraries(${target} PRIVATE cudart_shared)
add_dependencies(${target} heddle_cli take_turns mask_log)
