cmake_minimum_required(VERSION 3.24)
project(Mine LANGUAGES CXX)

find_package(Heddle 1 REQUIRED)
add_library(mine MODULE mine.cpp)
target_link_libraries(mine PRIVATE Heddle::heddle)
add_executable(driver driver.cpp)
target_link_libraries(driver PRIVATE Heddle::heddle)
