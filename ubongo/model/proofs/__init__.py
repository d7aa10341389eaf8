"""A proof that a puzzle has no cover: the value, its independent check, and its words."""
