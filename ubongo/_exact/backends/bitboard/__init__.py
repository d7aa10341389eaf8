"""The fast backend: bit sets and numba kernels.

backend    the backend itself
race       which kernel runs next
field      the kernels that are at work, and how they stand
entrants   when more is set up (for the scan and the sweep, see `ordered`)
restarts   an aid for a search that finds nothing
search     what the kernels have in common

dense      kernel: branch on the item with the fewest options, in a small problem
           (its data is in `dense_tables`)
sparse     kernel: the same, in a large one
scan       kernel: cover the items in a fixed order, depth first, by way of `tables`
sweep      kernel: the same order, breadth first, merging equal states; it only counts

order      finds the order for the scan and the sweep
compiler, bits, lanes      compiling, and operations on words and on vectors
"""
