sporos_add_suite(algorithms particles_test.cpp solvers_test.cpp sampling_test.cpp topology_test.cpp transfer_test.cpp transform_test.cpp)
