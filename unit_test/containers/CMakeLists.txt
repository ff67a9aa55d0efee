sporos_add_suite(containers
    errors_test.cpp known_answers_test.cpp mistakes_test.cpp policies_test.cpp property_flat_test.cpp
    property_sparse_test.cpp semantics_test.cpp stencil_test.cpp)
