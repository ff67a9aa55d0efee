sporos_add_test_program(openvdb_test SOURCES volumes_test.cpp LIBRARIES Sporos::openvdb)
sporos_compile_for_device(openvdb_test)

if(TARGET sporos_stand_in)
  sporos_add_test_program(openvdb_stand_in_test
      SOURCES volumes_test.cpp "${Sporos_SOURCE_DIR}/interop/openvdb/src/host_loop.cpp"
      LIBRARIES sporos_openvdb_objects sporos_stand_in SporosOpenVDB::library)
  target_include_directories(openvdb_stand_in_test PRIVATE "${Sporos_SOURCE_DIR}/interop/openvdb/include")

  # These use only the host, so a build with Cuda leaves them to the build without.
  sporos_add_test_program(openvdb_files_test SOURCES files_test.cpp LIBRARIES Sporos::openvdb)
  target_compile_options(openvdb_files_test PRIVATE -O0)  # Optimising OpenVDB's templates takes long.
endif()
