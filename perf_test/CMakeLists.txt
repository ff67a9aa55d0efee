find_package(benchmark REQUIRED)

function(sporos_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_bench ${arg_SOURCES})
  target_link_libraries(${name}_bench PRIVATE Sporos::sporos benchmark::benchmark_main ${arg_LIBRARIES})
  sporos_compile_for_device(${name}_bench)
endfunction()

if(TARGET mpm3d_scene)
  sporos_add_benchmark(mpm3d SOURCES mpm3d_bench.cpp LIBRARIES mpm3d_scene)
endif()
