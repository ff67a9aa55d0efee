sporos_add_test_program(mpm3d_scene_test SOURCES picture_test.cpp seeding_test.cpp LIBRARIES mpm3d_scene)

find_package(nlohmann_json REQUIRED)
sporos_add_test_program(mpm3d_test SOURCES mpm3d_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(mpm3d_test PRIVATE MPM3D_PROGRAM="$<TARGET_FILE:mpm3d>")
add_dependencies(mpm3d_test mpm3d)

sporos_add_test_program(porous_flow_test SOURCES porous_flow_test.cpp LIBRARIES Sporos::sporos)
sporos_compile_for_device(porous_flow_test)
