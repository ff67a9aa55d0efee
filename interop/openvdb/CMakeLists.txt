add_library(sporos_openvdb INTERFACE)
target_link_libraries(sporos_openvdb INTERFACE Sporos::sporos SporosOpenVDB::library)
