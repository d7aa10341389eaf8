"""Questions about a layout, which is any list of placements, finished or not. None needs a search.

Read `verify.py` first: it says whether a layout is a cover. `spots.py` finds where a tile may be
added to one, and `pose.py` describes a placement as the turns and flips that a screen animates.
`hint.py` has only the value that a search for a hint returns.
"""
