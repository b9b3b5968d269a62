"""Input files for the benchmarks, and drivers for the tools that they compare with."""
