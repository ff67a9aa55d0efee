add_subdirectory(laplace)
add_subdirectory(mpm3d)
