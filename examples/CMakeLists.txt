# Four ways to extend Heddle; docs/extending.md walks through them. This is a project of its own:
#
#   cmake -S examples -B out -DCMAKE_PREFIX_PATH=PREFIX && cmake --build out

cmake_minimum_required(VERSION 3.24)
project(HeddleExamples LANGUAGES CXX)

find_package(Heddle 1 REQUIRED COMPONENTS systemc)

add_library(take_turns MODULE scheduler/take_turns.cpp)
target_link_libraries(take_turns PRIVATE Heddle::heddle)

add_library(mask_log MODULE observer/mask_log.cpp)
target_link_libraries(mask_log PRIVATE Heddle::heddle)

add_executable(read_counters launch/read_counters.cpp)
target_link_libraries(read_counters PRIVATE Heddle::heddle)

add_executable(platform systemc/platform.cpp)
target_link_libraries(platform PRIVATE Heddle::systemc)

set_target_properties(take_turns mask_log PROPERTIES PREFIX "")
