"""The values, and the verifier. Nothing here searches or reads a file."""
