"""Checking and making decks: the audit, difficulty, the generator and the opponent."""
