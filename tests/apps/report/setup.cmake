target_link_libraries(${target} PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(${target} heddle_cli)
