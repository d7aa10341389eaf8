"""The benchmark: cases with known answers, timed on any backends."""
