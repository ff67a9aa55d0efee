if(TARGET sporos_stand_in)
  sporos_add_test_program(shortage_stand_in_test SOURCES shortage_test.cpp device_allocations.cpp
                          LIBRARIES sporos_stand_in)
endif()

# The linker cannot wrap the calls that a shared library makes.
if(NOT BUILD_SHARED_LIBS)
  sporos_add_test_program(shortage_test SOURCES shortage_test.cpp host_allocations.cpp LIBRARIES Sporos::sporos)
  foreach(function posix_memalign free _Znwm _ZnwmSt11align_val_t _ZN6sporos6detail4host11claim_pagesEPcmmm
                   _ZN6sporos6detail4host12return_pagesEPcmm)
    target_link_options(shortage_test PRIVATE LINKER:--wrap=${function})
  endforeach()
endif()

# A sanitizer's own memory and addresses would swamp what this measures.
if(NOT Sporos_TEST_SANITIZER)
  sporos_add_test_program(footprint_test SOURCES footprint_test.cpp container.cpp
                          LIBRARIES Sporos::sporos ${CMAKE_DL_LIBS})
endif()
