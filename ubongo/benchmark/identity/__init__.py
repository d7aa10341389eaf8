"""Which code a solver runs, so that a log's result is used again only for the same code.

Read `code.py` first. It makes a digest of the files that `sources.py` finds, and of the objects in
memory that `objects.py` follows.
"""
