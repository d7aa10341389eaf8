"""Tools for designers: difficulty, and generating puzzles and decks."""
