"""A long search as jobs, for symmetry, threads, executors and checkpoints."""
