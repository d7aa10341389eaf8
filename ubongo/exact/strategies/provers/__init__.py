"""Ways to settle a problem without our own search: parity, a linear programme and CP-SAT."""
