add_dependencies(${target} heddle_schemas)
