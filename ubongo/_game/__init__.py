"""The referee: `duel` and `solo` are the rules, `referee` what they share, `saved` their files."""
