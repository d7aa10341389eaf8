"""`ubongo solve`. Read `command.py` first.

`given.py` works out what the arguments name, and reads it. `request.py` holds what is asked for:
one solution, all of them, or their count. `puzzles.py` and `exact_covers.py` print the answer for
each kind of input, as text or through the stream of `json_stream.py`.
"""
