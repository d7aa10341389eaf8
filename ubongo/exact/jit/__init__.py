"""Searches that run a slice at a time, and their tables. They know nothing of scheduling."""
