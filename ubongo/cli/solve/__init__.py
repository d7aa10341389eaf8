"""`ubongo solve`. Read `command.py` first.

`given.py` works out what the arguments name. `puzzles.py` and `exact_covers.py` print the answer
that a `Request` asks for, as text or through the stream of `json_stream.py`.
"""
