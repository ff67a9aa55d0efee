# A SPOROS_LAMBDA in a header that two files use: built as an application is, and without the library's options.
foreach(program header_lambdas header_lambdas_unrepaired)
  add_executable(${program} first.cu main.cu)
  sporos_compile_for_device(${program})
  target_compile_options(${program} PRIVATE -Xcompiler=-O2)
  set_target_properties(${program} PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  add_dependencies(kernel_code ${program})
endforeach()
target_link_libraries(header_lambdas PRIVATE Sporos::sporos)
target_include_directories(header_lambdas_unrepaired PRIVATE "$<TARGET_PROPERTY:sporos,INTERFACE_INCLUDE_DIRECTORIES>")
target_compile_options(header_lambdas_unrepaired PRIVATE --extended-lambda)

foreach(kind inline template member static_member)
  add_test(NAME codegen.header_lambda.${kind} COMMAND header_lambdas ${kind})
  # nvcc 13.2 has no such fault. Clang sees that a pointer has only one value besides null, and calls that.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.2)
    add_test(NAME codegen.header_lambda.${kind}.crashes_unrepaired
             COMMAND sh -c "ulimit -c 0; \"$0\" ${kind}; [ $? = 139 ]" $<TARGET_FILE:header_lambdas_unrepaired>)
  endif()
endforeach()
foreach(kind static static_template inline_caller_of_static unnamed_namespace)
  add_test(NAME codegen.header_lambda.${kind} COMMAND header_lambdas ${kind})
  add_test(NAME codegen.header_lambda.${kind}.unrepaired COMMAND header_lambdas_unrepaired ${kind})
endforeach()
