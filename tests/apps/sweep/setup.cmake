add_dependencies(${target} heddle_cli take_turns)
