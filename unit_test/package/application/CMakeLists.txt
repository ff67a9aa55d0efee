# An outside application, with one program for the library and one for each of COMPONENTS. Each checks its own result.
# It fetches Sporos if it is given a GIT_URL, and otherwise finds it installed.
cmake_minimum_required(VERSION 4.4)
project(application LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)  # As Kokkos asks.

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Sporos GIT_REPOSITORY "${GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Sporos)
elseif(PROJECT_IS_TOP_LEVEL)
  find_package(Sporos REQUIRED ${COMPONENTS})
endif()

enable_testing()
foreach(name sporos ${COMPONENTS})
  add_executable(with_${name} with_${name}.cpp)
  target_link_libraries(with_${name} PRIVATE Sporos::${name})
  sporos_compile_for_device(with_${name})
  if(PROJECT_IS_TOP_LEVEL)
    add_test(NAME with_${name} COMMAND with_${name})
    # Without mpiexec there is one rank, for which Open MPI needs no daemon and no network.
    set_tests_properties(with_${name} PROPERTIES
                         ENVIRONMENT "OMPI_MCA_ess_singleton_isolated=1;OMPI_MCA_pml=ob1;OMPI_MCA_btl=self")
  endif()
endforeach()
if(PROJECT_IS_TOP_LEVEL)
  add_test(NAME with_sporos_default_space COMMAND with_sporos default)
  set_tests_properties(with_sporos_default_space PROPERTIES SKIP_REGULAR_EXPRESSION "Cuda needs an NVIDIA GPU")
endif()
