"""The grids: all that the library knows of turns, neighbours, allowed shifts and corners."""
