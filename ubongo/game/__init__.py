"""The referee. `duel` and `solo` are the rules; views, replay and saved games stand beside them."""
