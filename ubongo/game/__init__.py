"""The referee: it keeps a game's state and judges its moves. It needs no solver.

Read `duel.py` first: it has the rules of the game for two. `solo.py` has those of the game against
the clock, and `referee.py` has what both share. A state never changes. Each move returns a new one,
whose history (`history.py`) has one more `Event` (`event.py`). A move that is not allowed raises an
error from `refusals.py`.

A *task* is one roll of one board, but an argument called `task` is a *token*: a short text that
names one, so that a move which arrives after its task has ended can be refused as *stale*.

The rest is built on the history: `replay.py` makes an event's move again or takes it back, and
`saved.py` stores a game as its moves. `views.py` and `drawing.py` show a state.
"""
