"""Text in and out of files. Read `text.py` first.

It reads through `decoding.py`, which takes any Unicode encoding, and writes through `writing.py`,
which replaces a file whole or not at all.
"""
