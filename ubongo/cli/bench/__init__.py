"""`ubongo bench`. Read `command.py` first. `files.py` reads the problems and counts in folders."""
