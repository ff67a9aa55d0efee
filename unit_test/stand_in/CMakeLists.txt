# The real Cuda back end, built by the host compiler on an imitation of the CUDA toolkit. It is never installed.
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
find_package(Threads REQUIRED)

sporos_add_library(sporos_stand_in OPENMP ${Sporos_ENABLE_OPENMP} CUDA ON DEBUG_CHECKS ON)
target_sources(sporos_stand_in PRIVATE
    src/block.cpp src/device.cpp src/driver.cpp src/fibers.cpp src/launch.cpp src/memory.cpp src/pages.cpp src/sort.cpp
    src/streams.cpp)
target_include_directories(sporos_stand_in BEFORE PUBLIC include)
target_compile_definitions(sporos_stand_in PUBLIC SPOROS_STAND_IN)
# A host compiler cannot see that one of SPOROS_ON_DEVICE and SPOROS_ON_HOST always runs.
target_compile_options(sporos_stand_in PUBLIC -O1 -fno-strict-aliasing -Wno-return-type)
target_link_libraries(sporos_stand_in PRIVATE Boost::context Threads::Threads)

sporos_add_test_program(stand_in_test SOURCES backend_test.cpp faults_test.cpp group_test.cpp rules_test.cpp
                        LIBRARIES sporos_stand_in)
# These have processes of their own, since a program that has once used two streams waits more often.
sporos_add_test_program(stand_in_budget_test SOURCES budget_test.cpp LIBRARIES sporos_stand_in)
sporos_add_test_program(stand_in_streams_test SOURCES streams_test.cpp LIBRARIES sporos_stand_in)
# Again as on a processor that has no protection keys.
add_test(NAME stand_in_without_keys_test COMMAND stand_in_test --gtest_brief=1)
set_tests_properties(stand_in_without_keys_test PROPERTIES ENVIRONMENT SPOROS_STAND_IN_NO_KEYS=1 TIMEOUT 600)

# Never built. It gives clang-tidy a command for a test that only a Cuda build runs.
add_library(no_device_lint OBJECT EXCLUDE_FROM_ALL ../codegen/no_device_test.cpp)
target_include_directories(no_device_lint PRIVATE ..)
target_link_libraries(no_device_lint PRIVATE sporos_stand_in GTest::gtest)
