"""Work that goes on beside the caller's. Read `child.py` first, which runs it in another process.

`tasks.py` runs one-time work, such as an import, on a thread, so that the caller can stop waiting
for it. `locks.py` keeps processes out of each other's way.
"""
