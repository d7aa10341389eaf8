"""The audit: every task of a deck is solved, and every cover verified."""
