add_dependencies(${target} heddle_cli take_turns)
target_sources(${target} PRIVATE apps/cudart/toolkit.cpp)
