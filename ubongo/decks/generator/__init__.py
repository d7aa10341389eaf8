"""Makes decks and single puzzles from a seed, with exactly one cover for each task.

A *selection* is the set of tiles for one task, and to *grade* it is to work out its difficulty on a
region. A deck is *fair* if its difficulty rises from each board to the next, and it uses the tiles
about equally often. Read `generate.py` first: it has the two public functions. A deck takes all
three of these steps, and a single puzzle the first two.

1. `footprints.py` makes random flat shapes that look like boards.
2. `regions.py` searches among them for regions that many selections cover in just one way, and
   grades those selections.
3. `arrange.py` picks regions whose difficulty rises from board to board, and for each the rolls
   that use the tiles most evenly.

A change to the order of the random draws, in any of them, changes the deck that a seed gives.
"""
