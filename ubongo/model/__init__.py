"""The library's values, and the checks of covers and proofs. Nothing here searches or reads a file.

Read `shape.py` first, and then the files that build on it in turn: `tile.py`, `placement.py`,
`puzzle.py`, `cover.py` and `deck.py`. A *layout* is any list of placements, finished or not.
`faults.py` says what is wrong with one, and `layout/` answers what a screen asks about one.
`notation/` and `pictures/` turn values into text and back, and `proofs/` has refutations.

Three habits run through these files.

- Values are immutable, and their constructors check everything that a user gives them. So do the
  functions whose names begin with `as_`.
- A search makes values by the million, from parts that it knows to be sound. For that there are
  the `unchecked_` functions, which make an empty object and write straight into its slots.
- A public class has only its public members. What other modules need of its insides is a function
  in its own module, such as `grid_of(shape)` or `supplies_of(puzzle)`.
"""
