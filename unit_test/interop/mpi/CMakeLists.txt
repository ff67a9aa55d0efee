# The ranks stay on this machine, may outnumber its cores, and yield while they wait. Other MPIs ignore these settings.
set(mpi_environment OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none)

# It fails if any rank does, or if they hang.
function(sporos_add_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${mpi_environment}" PROCESSORS ${ranks} TIMEOUT 300
                                          SKIP_REGULAR_EXPRESSION "Cuda needs an NVIDIA GPU")
endfunction()

function(add_mpi_test_program name library)
  add_executable(${name} main.cpp errors_test.cpp foreign_test.cpp results_test.cpp)
  target_include_directories(${name} PRIVATE "${Sporos_SOURCE_DIR}/unit_test")
  target_link_libraries(${name} PRIVATE ${library} GTest::gtest)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  foreach(ranks IN LISTS ARGN)
    sporos_add_mpi_test(${name}_${ranks} ${ranks} ${name} --gtest_brief=1)
  endforeach()
endfunction()

add_mpi_test_program(mpi_test Sporos::mpi 1 2 3 4)
sporos_compile_for_device(mpi_test)

if(TARGET sporos_stand_in)
  sporos_add_mpi_library(sporos_mpi_stand_in sporos_stand_in)
  add_mpi_test_program(mpi_stand_in_test sporos_mpi_stand_in 2)
endif()

add_library(reducing_tool MODULE reducing_tool.cpp)
target_link_libraries(reducing_tool PRIVATE MPI::MPI_CXX)
add_executable(profiled_ranks profiled_ranks.cpp)
target_link_libraries(profiled_ranks PRIVATE Sporos::mpi)
sporos_compile_for_device(profiled_ranks)
foreach(case IN ITEMS own_mpi grid)
  sporos_add_mpi_test(mpi_tool_${case} 2 profiled_ranks ${case})
  set_property(TEST mpi_tool_${case} APPEND PROPERTY ENVIRONMENT KOKKOS_TOOLS_LIBS=$<TARGET_FILE:reducing_tool>)
  set_tests_properties(mpi_tool_${case} PROPERTIES PASS_REGULAR_EXPRESSION "^4 kernels on all ranks\n$")
endforeach()

if(TARGET mpi_cg)
  sporos_add_mpi_test(mpi_cg 3 mpi_cg 32)
endif()
if(TARGET mpi_bench)
  sporos_add_mpi_test(perf_test.mpi 2 mpi_bench 32 1)
endif()
