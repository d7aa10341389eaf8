"""Plain JSON forms of the values: dicts, lists, text and numbers."""
