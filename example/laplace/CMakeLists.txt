# This folder is also a whole project, which builds against an installed Sporos.
cmake_minimum_required(VERSION 4.4)
project(laplace LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Sporos REQUIRED)
endif()

add_executable(laplace main.cpp)
target_link_libraries(laplace PRIVATE Sporos::sporos)
sporos_compile_for_device(laplace)
