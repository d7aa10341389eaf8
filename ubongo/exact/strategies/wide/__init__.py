"""wide."""
