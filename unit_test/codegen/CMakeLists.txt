# Checks of what nvcc makes of the kernels. None needs a GPU.
include(codegen.cmake)

# A row is: name, source, a pattern for the kernels' demangled names, and options of check_kernels.py.
# Every row also checks that its kernels neither spill nor use local memory.
sporos_codegen(range_for_bounds    dense.cu "ForKernel.*RangeLoop.*Bounded"     --bounds 128 3)
sporos_codegen(range_reduce_bounds dense.cu "ReduceKernel.*RangeLoop.*Bounded"  --bounds 128 3)
sporos_codegen(range_scan_bounds   dense.cu "ScanKernel.*RangeLoop.*Bounded"    --bounds 128 3)
sporos_codegen(box_for_bounds      dense.cu "ForKernel.*BoxLoop.*Bounded"       --bounds 128 3)
sporos_codegen(box_reduce_bounds   dense.cu "ReduceKernel.*BoxLoop.*Bounded"    --bounds 128 3)
sporos_codegen(box_scan_bounds     dense.cu "ScanKernel.*BoxLoop.*Bounded"      --bounds 128 3)
sporos_codegen(team_for_bounds     dense.cu "ForKernel.*LeagueLoop.*Bounded"    --bounds 128 3)
sporos_codegen(team_reduce_bounds  dense.cu "ReduceKernel.*LeagueLoop.*Bounded" --bounds 128 3)
sporos_codegen(team_scan_bounds    dense.cu "ScanKernel.*LeagueLoop.*Bounded"   --bounds 128 3)
sporos_codegen(only_max_threads    dense.cu "Ceiling"                           --bounds 192 0)
sporos_codegen(range_for_batch     dense.cu "ForKernel.*RangeLoop.*Batched"     --straight 4 st.global)
sporos_codegen(range_reduce_batch  dense.cu "ReduceKernel.*RangeLoop.*Batched"  --straight 4 ld.global)
sporos_codegen(range_scan_batch    dense.cu "ScanKernel.*RangeLoop.*Batched"    --straight 4 ld.global)
sporos_codegen(box_for_batch       dense.cu "ForKernel.*BoxLoop.*Batched"       --copies 4 st.global)
sporos_codegen(team_for_batch      dense.cu "ForKernel.*LeagueLoop.*Batched"    --copies 4 st.global)
sporos_codegen(axpy                dense.cu "Axpy"                              --bounds 0 0 --registers-of plain_axpy)
sporos_codegen(laplace             dense.cu "Laplace")
sporos_codegen(min_loc             dense.cu "Smallest")
sporos_codegen(join                dense.cu "JoinKernel")
# The 8 bytes are the argument of the printf that reports too little scratch.
sporos_codegen(team_scratch        dense.cu "RowSums"                           --stack 8)

sporos_codegen(cell_for_bounds     sparse.cu "ForKernel.*CellLoop.*Bounded"     --bounds 128 3)
sporos_codegen(cell_reduce_bounds  sparse.cu "ReduceKernel.*CellLoop.*Bounded"  --bounds 128 3)
sporos_codegen(cell_scan_bounds    sparse.cu "ScanKernel.*CellLoop.*Bounded"    --bounds 128 3)
sporos_codegen(block_for_bounds    sparse.cu "ForKernel.*BlockLoop.*Bounded"    --bounds 128 3)
sporos_codegen(block_reduce_bounds sparse.cu "ReduceKernel.*BlockLoop.*Bounded" --bounds 128 3)
sporos_codegen(block_scan_bounds   sparse.cu "ScanKernel.*BlockLoop.*Bounded"   --bounds 128 3)
sporos_codegen(cell_for_batch      sparse.cu "ForKernel.*CellLoop.*Batched"     --copies 4 st.global)
sporos_codegen(sparse_laplace      sparse.cu "Laplace")
sporos_codegen(mpm3d_bins          sparse.cu "FindBricks|FootprintLoop")
sporos_codegen(mpm3d_scatter       sparse.cu "ScatterLoop|MergeLoop")
sporos_codegen(mpm3d_update        sparse.cu "CellLoop.*mpm3d")
sporos_codegen(mpm3d_gather        sparse.cu "GatherLoop")

add_subdirectory(header_lambdas)

sporos_add_test_program(no_device_test SOURCES no_device_test.cpp LIBRARIES Sporos::sporos)
sporos_compile_for_device(no_device_test)
# Where there is a GPU, this hides it.
set_property(TEST no_device_test APPEND PROPERTY ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
