# A sanitizer that reports nothing must be one that would have.
add_executable(planted_faults planted_faults.cpp)
target_link_libraries(planted_faults PRIVATE Sporos::sporos)

function(add_planted_fault fault report)
  add_test(NAME sanitizer_sees_${fault} COMMAND planted_faults ${fault})
  set_tests_properties(sanitizer_sees_${fault} PROPERTIES ENVIRONMENT "${test_environment}"
                                                          PASS_REGULAR_EXPRESSION "${report}")
endfunction()

if(Sporos_TEST_SANITIZER STREQUAL "address")
  add_planted_fault(overrun "heap-buffer-overflow")
  add_planted_fault(overflow "AddressSanitizer: (ILL|TRAP)")
  add_planted_fault(leak "detected memory leaks")
elseif(Sporos_TEST_SANITIZER STREQUAL "thread")
  add_planted_fault(race "data race")
else()
  set_target_properties(planted_faults PROPERTIES EXCLUDE_FROM_ALL ON)  # The linters need its compile command.
endif()
