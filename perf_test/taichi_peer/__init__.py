"""The sparse workloads, mpm3d and the Poisson solve in Taichi, on the CPU."""
