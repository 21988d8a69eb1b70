add_dependencies(${target} product)
