sporos_add_suite(algorithms particles_test.cpp topology_test.cpp transform_test.cpp)
