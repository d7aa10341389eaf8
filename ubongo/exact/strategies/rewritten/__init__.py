"""rewritten."""
