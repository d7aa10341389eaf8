"""From a `Puzzle` to exact-cover problems, and from their solutions back to covers."""
