add_dependencies(${target} heddle_cli)
