# These files do not depend on the back ends, so the tests also link them with the stand-in.
add_library(sporos_openvdb_objects OBJECT
    src/band.cpp src/cell_set.cpp src/domain.cpp src/follow_band.cpp src/halves.cpp src/input_file.cpp src/messages.cpp
    src/native.cpp src/placing.cpp src/replace_file.cpp src/transform.cpp)
target_include_directories(sporos_openvdb_objects PRIVATE include)
target_link_libraries(sporos_openvdb_objects PRIVATE Sporos::sporos SporosOpenVDB::library)

add_library(sporos_openvdb src/host_loop.cpp $<TARGET_OBJECTS:sporos_openvdb_objects>)
target_include_directories(sporos_openvdb PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(sporos_openvdb PUBLIC Sporos::sporos SporosOpenVDB::library)
set_target_properties(sporos_openvdb sporos_openvdb_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
