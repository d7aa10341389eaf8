"""Cells and puzzles as text: pictures and codes. These work on plain cells, not on values."""
