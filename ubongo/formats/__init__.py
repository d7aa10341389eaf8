"""Deck, tile, region and problem files, read as people really save them; and JSON forms."""
