# What `heddle diff` and `heddle report` do, and the page that reports are made from.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(heddle_cli PRIVATE ${sources})
target_link_libraries(heddle_cli PRIVATE nlohmann_json::nlohmann_json)

find_path(HEDDLE_VEGA_DIRECTORY vega-view.min.js PATHS /usr/share/javascript/vega
          DOC "The folder of Vega's modules, which draw the report's charts")
if(NOT HEDDLE_VEGA_DIRECTORY)
  message(WARNING "Vega (Debian's libjs-vega) was not found, so HTML reports will not work.")
  return()
endif()

set(page ${HEDDLE_DATA_DIRECTORY}/report/page.html)
file(GLOB_RECURSE parts CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT ${page} VERBATIM COMMENT "Assembling the report's page"
  DEPENDS assemble_page.cmake ${parts} ${HEDDLE_VEGA_DIRECTORY}/vega-view.min.js
  COMMAND ${CMAKE_COMMAND} -DVEGA=${HEDDLE_VEGA_DIRECTORY} -DOUTPUT=${page}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/assemble_page.cmake)
add_custom_target(report_page ALL DEPENDS ${page})
add_dependencies(heddle report_page)
