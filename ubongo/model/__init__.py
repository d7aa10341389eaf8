"""The values, and the checks of covers and proofs. Nothing here calls a backend or reads a file."""
