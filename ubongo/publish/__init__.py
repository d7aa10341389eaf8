"""A solved deck for others to use: a print-and-play set, and an export as JSON."""
