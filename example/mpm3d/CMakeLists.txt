find_package(assimp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)

# Meshes in and pictures out. Nothing here uses Sporos.
add_library(mpm3d_scene STATIC lighting.cpp mesh.cpp picture.cpp repair.cpp seeding.cpp voxels.cpp)
target_include_directories(mpm3d_scene PUBLIC .)
target_link_libraries(mpm3d_scene PRIVATE assimp::assimp PUBLIC PNG::PNG)

add_executable(mpm3d main.cpp on_device.cpp on_host.cpp options.cpp)
target_link_libraries(mpm3d PRIVATE Sporos::sporos mpm3d_scene CLI11::CLI11 nlohmann_json::nlohmann_json)
sporos_compile_for_device(mpm3d SOURCES on_device.cpp)
# The option parser is large, and takes no time to run.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)
