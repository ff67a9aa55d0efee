set(sources solids_test.cpp volumes_test.cpp)
sporos_add_test_program(openvdb_test SOURCES ${sources} LIBRARIES Sporos::openvdb)
sporos_compile_for_device(openvdb_test)

if(TARGET sporos_stand_in)
  sporos_add_test_program(openvdb_stand_in_test
      SOURCES ${sources} "${Sporos_SOURCE_DIR}/interop/openvdb/src/host_loop.cpp"
      LIBRARIES sporos_openvdb_objects sporos_stand_in SporosOpenVDB::library)
  target_include_directories(openvdb_stand_in_test PRIVATE "${Sporos_SOURCE_DIR}/interop/openvdb/include")

  # These use only the host, so a build with Cuda leaves them to the build without.
  sporos_add_test_program(openvdb_files_test SOURCES files_test.cpp LIBRARIES Sporos::openvdb)
  target_compile_options(openvdb_files_test PRIVATE -O0)  # Optimising OpenVDB's templates takes long.
  target_compile_definitions(openvdb_files_test PRIVATE "SOURCE_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
endif()

if(Sporos_ENABLE_EXAMPLES AND NOT Sporos_ENABLE_CUDA)
  # Each reads what the one before wrote.
  add_test(NAME openvdb_examples_test COMMAND sh -ec
           "\"$0\" -o band.vdb; \"$0\" band.vdb -o turned.vdb; \"$1\" turned.vdb -g surface -o solution.vdb; \"$1\" solution.vdb"
           $<TARGET_FILE:level_set> $<TARGET_FILE:poisson>)
  set_tests_properties(openvdb_examples_test PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive TIMEOUT 600)
endif()
