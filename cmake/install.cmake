# What `cmake --install` and CPack put in place; docs/installing.md has the layout. The program and
# the CUDA runtimes have their rules beside their targets.

install(TARGETS heddle)
# Not CMAKE_INSTALL_DATADIR: the library looks for share/heddle above its own folder.
install(DIRECTORY ${HEDDLE_DATA_DIRECTORY} DESTINATION share)

set(internals ${CMAKE_INSTALL_INCLUDEDIR}/heddle/internals)
install(DIRECTORY include/heddle TYPE INCLUDE)
install(DIRECTORY support arch modules DESTINATION ${internals} FILES_MATCHING PATTERN *.hpp)

set(package ${PROJECT_BINARY_DIR}/installed_package)
heddle_write_package(${package} ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR}
                     ${CMAKE_INSTALL_FULL_INCLUDEDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR}/heddle/internals)
install(DIRECTORY ${package}/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Heddle)

# Binaries hold code of others, whose licences ask for their notices to go along.
file(READ LICENSE copyright)
foreach(part "Vega, in the report's page;${HEDDLE_VEGA_NOTICE}"
             "JSON for Modern C++, in the library;/usr/share/doc/nlohmann-json3-dev/copyright")
  list(POP_FRONT part what)
  if(EXISTS "${part}")
    file(READ ${part} notice)
    string(APPEND copyright "\n\n==== ${what} ====\n\n${notice}")
  endif()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/copyright "${copyright}")
install(FILES LICENSE README.md CHANGELOG.md ${PROJECT_BINARY_DIR}/copyright DESTINATION share/doc/heddle)
install(DIRECTORY docs examples DESTINATION share/doc/heddle)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME heddle)
  set(CPACK_PACKAGE_CONTACT "The Heddle authors" CACHE STRING "The Debian package's maintainer")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "cycle-level GPU simulator")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Heddle runs PTX and unmodified CUDA programs on a GPU that is described in
YAML, and charges every issue slot to a cause. The package has the program,
its CUDA runtimes, configs and workloads, and the C++ API for plug-ins.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
      "bash-completion, cmake, g++, libfmt-dev, libsystemc-dev, pkg-config, slurm-client")
  include(CPack)
endif()
