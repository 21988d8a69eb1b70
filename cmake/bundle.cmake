# heddle_bundle(TARGET FOLDER FILE...) copies files of the current source folder into FOLDER of the
# data directory, where the library looks for them, whenever the library is built.
function(heddle_bundle target folder)
  set(copies)
  foreach(file IN LISTS ARGN)
    set(copy ${HEDDLE_DATA_DIRECTORY}/${folder}/${file})
    add_custom_command(OUTPUT ${copy} DEPENDS ${file} COMMENT "Bundling ${folder}/${file}" VERBATIM
      COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${copy})
    list(APPEND copies ${copy})
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${copies})
  add_dependencies(heddle ${target})
endfunction()
