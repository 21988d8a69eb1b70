# Where installed files go. They find each other by relative paths, so a prefix can be moved.

include(GNUInstallDirs)
file(RELATIVE_PATH HEDDLE_BIN_TO_LIB ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# The build tree uses the same run path. CMake would otherwise pad it for later rewriting, and the
# loader takes an empty entry for the working directory.
set(CMAKE_INSTALL_RPATH $ORIGIN/${HEDDLE_BIN_TO_LIB} $ORIGIN/../lib)
list(REMOVE_DUPLICATES CMAKE_INSTALL_RPATH)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
