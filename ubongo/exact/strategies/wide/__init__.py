"""The search of `mrv`, made on a *batch* of 512 nodes at once, with a bit for each in a vector.

It is the faster of the two where the tree is bushy enough to fill the batches. `strategy.py` says
when it is tried.

Read `tables.py` first: it draws a node, and builds the tables. `batch.py` works out the children of
one batch, and `kernel.py` has the stack of nodes and the search loop.
"""
