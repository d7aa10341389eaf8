"""Generating puzzles and decks: `regions` finds boards, and `arrange` orders them."""
