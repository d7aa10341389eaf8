"""What the strategies' kernels are built with. A kernel is a function that numba compiles.

Read `compiler.py` first: it says how a kernel is declared, and what it may take. `cache.py` keeps
the machine code on disk, and `frozen.py` tells when that is out of date. `children.py` fills the
cache in other processes, and `waiting.py` is what a call does meanwhile. `bits.py` and `lanes.py`
have the operations on words and on vectors of words. `resumable.py` is the base class of a search
that runs in slices, and `solutions.py` is how such a search hands over what it has found.
`bit_sets.py` prepares a problem for the kernels that keep options in bit sets.

`waiting.py` and the last two need no numba, and are used before it is loaded. So this file must
import nothing.
"""
