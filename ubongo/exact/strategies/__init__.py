"""The strategies, each in a folder with its kernels. None imports another.

Read `algox/` first: it is Knuth's Algorithm X in plain Python. In each folder, the file strategy.py
says when that strategy gets work, and the other files do the search. portfolio/strategy.py explains
how to add one, and portfolio/roster.py says which backends use each.

- `mrv/` is the same search, compiled: it branches on the item with the fewest options.
- `wide/` searches that tree hundreds of nodes at a time.
- `ordering/` finds an order of the items in which few are in play at once.
- `scan/` searches depth first in that order, and remembers the states that it has counted.
- `frontier/` sweeps through that order with all partial solutions at once. It only counts.
- `plain_sweep/` is that sweep in numpy alone, for where no kernel is at hand.
- `parts/` counts the independent parts of a problem apart, and multiplies their counts.
- `cdcl/` looks for one solution by conflict-driven clause learning.
- `provers/` try parity, a linear programme and CP-SAT on a search that has long found nothing.
- `gpu/` runs the scan's count on a GPU.
"""
