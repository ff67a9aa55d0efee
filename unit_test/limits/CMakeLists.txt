sporos_add_suite(limits limits_test.cpp)

if(TARGET sporos_stand_in)
  add_library(types_at_limits OBJECT beyond.cpp)
  target_link_libraries(types_at_limits PRIVATE sporos_stand_in)

  # One compilation must give all of these errors, in this order.
  set(errors "1 to 4 axes" "2\\^30 children" "extents must be at least 1" "at most 8 levels" "2\\^30 cells on an axis"
             "Rank<2> to Rank<6>" "at most 1024 threads" "B must be at least 1" "up to 8 dimensions" "up to 1 KiB")
  list(JOIN errors ".*error[^\n]*" pattern)
  add_test(NAME types_beyond_limits_are_rejected COMMAND_EXPAND_LISTS
           COMMAND "${CMAKE_CXX_COMPILER}" -fsyntax-only -std=c++20 -DSPOROS_STAND_IN -DBEYOND=1
                   "-I$<JOIN:$<TARGET_PROPERTY:sporos_stand_in,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
                   "${CMAKE_CURRENT_SOURCE_DIR}/beyond.cpp")
  set_tests_properties(types_beyond_limits_are_rejected PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${pattern}")
endif()
