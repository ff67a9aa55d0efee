"""What scripts/bench does: builds and runs the benchmarks and their peers, and reports the ratios."""
