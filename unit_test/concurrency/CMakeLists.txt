sporos_add_test_program(concurrency_test SOURCES concurrency_test.cpp LIBRARIES Sporos::sporos)
