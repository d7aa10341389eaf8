"""Algorithm X with Knuth's rule: branch on the item with the minimum remaining values (MRV).

Read `strategy.py` first. It runs one of two kernels, and `dense_problem.py` says which.

- `dense.py` is for small problems. It counts each item's options afresh at every node, in bit sets.
- `sparse.py` takes any problem. It keeps those counts up to date as options are hidden.

Those two files have the search loops. Under each are two more: `dense_tables.py` and
`sparse_tables.py` draw the layout of the data and build it, and `dense_nodes.py` and
`sparse_nodes.py` have the steps that are taken at one node.

`dense_sample.py` estimates the size of a tree. `opening.py` is the first turn of `dense` in plain
Python, so that a short search need not load numba.
"""
