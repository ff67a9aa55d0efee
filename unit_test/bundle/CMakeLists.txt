# The scripts of the GPU bundle, which would otherwise first run on the node.
set(scripts "${Sporos_SOURCE_DIR}/scripts")

add_executable(mishaps mishaps.cpp)
target_link_libraries(mishaps PRIVATE GTest::gtest_main)
add_test(NAME bundle.runner
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/runner_test.sh" "${scripts}/gpu-bundle-tests" $<TARGET_FILE:mishaps>)

# The stand-in's suites have the names that they have on a GPU, so a bundle of them shows a filter that has gone stale.
if(TARGET sporos_stand_in)
  set(bundle "${CMAKE_CURRENT_BINARY_DIR}/stand_in")
  configure_file("${scripts}/gpu-bundle-run" "${bundle}/run" COPYONLY)
  configure_file("${scripts}/gpu-bundle-tests" "${bundle}/bin/gpu-bundle-tests" COPYONLY)
  foreach(suite core containers algorithms)
    file(CREATE_LINK "${Sporos_BINARY_DIR}/unit_test/${suite}/${suite}_stand_in_test" "${bundle}/bin/${suite}_test"
         SYMBOLIC)
  endforeach()
  add_test(NAME bundle.filters COMMAND "${bundle}/run" --check)
endif()
