# `heddle schema`. Each NAME.json here is the fixed part of a schema, and is compiled in. The build
# also leaves the finished schemas in the data directory, for editors.

file(GLOB outlines CONFIGURE_DEPENDS *.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${outlines})
set(folder ${HEDDLE_DATA_DIRECTORY}/schemas)
set(entries "")
set(schemas)
foreach(outline IN LISTS outlines)
  cmake_path(GET outline STEM name)
  file(READ ${outline} text)
  string(APPEND entries "{\"${name}\", R\"json(${text})json\"},\n")
  list(APPEND schemas ${folder}/${name}.json)
  add_custom_command(OUTPUT ${folder}/${name}.json DEPENDS heddle heddle_cli VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND heddle_cli schema ${name} -o ${folder}/${name}.json
    COMMENT "Writing the ${name} schema")
endforeach()
file(CONFIGURE OUTPUT outlines.inc CONTENT "@entries@" @ONLY)
add_custom_target(heddle_schemas ALL DEPENDS ${schemas})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_schema OBJECT ${sources})
target_include_directories(heddle_schema PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(heddle_schema PRIVATE heddle_options nlohmann_json::nlohmann_json)
target_link_libraries(heddle_cli PRIVATE heddle_schema)
