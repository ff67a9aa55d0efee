add_subdirectory(mpm3d)
