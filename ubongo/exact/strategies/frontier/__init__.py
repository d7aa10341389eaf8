"""The sweep, or frontier dynamic programming: it counts all partial solutions at once.

It covers the items in a fixed order, and merges the partial solutions that leave the same frontier.
It takes colours and any bounds. It lists no solutions, but can record its moves for a diagram.

Read `sweep.py` first, with `state.py` beside it for the arrays. `kernel.py` is the loop over levels
and states. `counters.py` gives each item its bits, `moves.py` works out where an option leads, and
`buffers.py` merges the results. `strategy.py` tells the scheduler when a sweep is worth a turn.
"""
