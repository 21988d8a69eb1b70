# `heddle validate`: the microbenchmarks on a simulated GPU, against figures from real ones.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(heddle_cli PRIVATE ${sources} microbenchmarks/suite.cpp)
add_subdirectory(microbenchmarks)
