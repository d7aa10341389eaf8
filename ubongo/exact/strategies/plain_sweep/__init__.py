"""The frontier sweep in numpy alone. It counts while kernels compile, and where there is no numba.

Read `sweep.py` first, with `fields.py` beside it for how a state is packed into words.
`strategy.py` tells the scheduler how the sweep is getting on. A diagram can be made of its moves
too.
"""
