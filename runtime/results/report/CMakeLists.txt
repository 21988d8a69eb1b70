# The page that reports are made from.

find_path(HEDDLE_VEGA_DIRECTORY vega-view.min.js PATHS /usr/share/javascript/vega
          DOC "The folder of Vega's modules, which draw the report's charts")
find_file(HEDDLE_VEGA_LICENCE NAMES LICENSE copyright NO_DEFAULT_PATH
          PATHS ${HEDDLE_VEGA_DIRECTORY} ${HEDDLE_VEGA_DIRECTORY}/../../doc/libjs-vega
          DOC "Vega's licence, which every report must carry")
if(NOT HEDDLE_VEGA_DIRECTORY OR NOT HEDDLE_VEGA_LICENCE)
  message(WARNING "Vega (Debian's libjs-vega) or its licence was not found, so HTML reports will "
                  "not work.")
  return()
endif()

# Debian's file has the text of the ISC licence, but does not name D3.
file(READ ${HEDDLE_VEGA_LICENCE} licence)
set(notice ${CMAKE_CURRENT_BINARY_DIR}/vega-notice.txt)
file(CONFIGURE OUTPUT ${notice} @ONLY CONTENT "@licence@
Vega's modules include parts of D3, copyright Mike Bostock, under the ISC licence.\n")
set(HEDDLE_VEGA_NOTICE ${notice} PARENT_SCOPE)

set(page ${HEDDLE_DATA_DIRECTORY}/report/page.html)
file(GLOB_RECURSE parts CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT ${page} VERBATIM COMMENT "Assembling the report's page"
  DEPENDS assemble_page.cmake ${parts} ${notice} ${HEDDLE_VEGA_DIRECTORY}/vega-view.min.js
  COMMAND ${CMAKE_COMMAND} -DVEGA=${HEDDLE_VEGA_DIRECTORY} -DNOTICE=${notice} -DOUTPUT=${page}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/assemble_page.cmake)
add_custom_target(report_page ALL DEPENDS ${page})
add_dependencies(heddle report_page)
