"""The scan's count on an NVIDIA GPU, with no memo and many thousands of threads.

It searches the tables that `orders/layout.py` describes. Only the `cuda` backend imports it. Read
`host.py` first, which shares out the work and holds the GPU's memory. `device.py` has the kernels.
"""
