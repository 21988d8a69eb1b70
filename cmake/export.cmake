# Offers Heddle to other CMake projects: to a parent project directly, and to find_package in the
# build tree. install.cmake does the same for an installation.

include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/HeddleTargets.cmake)

# Writes into `folder` a package that will lie in `libraries`/cmake/Heddle. The paths are absolute.
function(heddle_write_package folder libraries programs api internals)
  set(library ${libraries}/libheddle.so.${PROJECT_VERSION})
  set(program ${programs}/heddle)
  foreach(path library program api internals)
    cmake_path(RELATIVE_PATH ${path} BASE_DIRECTORY ${libraries}/cmake/Heddle)
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/HeddleConfig.cmake.in ${folder}/HeddleConfig.cmake @ONLY)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/HeddleTargets.cmake ${folder}/ COPYONLY)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/HeddleSystemC.cmake ${folder}/ COPYONLY)
  write_basic_package_version_file(${folder}/HeddleConfigVersion.cmake
                                   COMPATIBILITY SameMajorVersion)
endfunction()

heddle_make_targets(heddle ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
add_executable(Heddle::cli ALIAS heddle_cli)

set(HEDDLE_BUILD_PACKAGE ${PROJECT_BINARY_DIR}/lib/cmake/Heddle)
heddle_write_package(${HEDDLE_BUILD_PACKAGE} ${PROJECT_BINARY_DIR}/lib ${PROJECT_BINARY_DIR}/bin
                     ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
