"""`Event`, a move in a game's history, and its JSON form.

The form is registered here, so `to_data` and `from_data` know it as soon as the class exists.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict, cast, get_args

from ubongo.base import checks, limits
from ubongo.base.names import unknown
from ubongo.formats import json_read
from ubongo.formats.json_types import PlacementData
from ubongo.formats.json_write import form_of, to_data
from ubongo.model.placement import Placement

EventKind: TypeAlias = Literal["roll", "claim", "tie", "give_up", "time_up"]

MOST_LAYOUTS = 2  # A tie has one for each player.


class EventView(TypedDict):
    """An `Event` without its layouts."""

    kind: EventKind
    roll: int | None
    player: int | None
    at: float | None


class EventData(EventView):
    """The JSON form of an `Event`."""

    layouts: list[list[PlacementData]]


@dataclass(frozen=True, slots=True, repr=False)
class Event:
    """One move in a game's history. Its `kind` is the name of the method that made it.

    A roll has `roll`. A claim has one layout in `layouts`, and in a duel it has `player`. A tie has
    both players' `layouts`. In a solo game `at` is the move's time, if it was given one.
    """

    kind: EventKind
    roll: int | None = None
    player: int | None = None
    layouts: tuple[tuple[Placement, ...], ...] = ()
    at: float | None = None

    def __repr__(self) -> str:
        words = f"{self.kind}"
        if self.roll is not None:
            words += f" {self.roll}"
        if self.player is not None:
            words += f" by player {self.player}"
        if self.at is not None:
            words += f" at {self.at}"
        return f"<Event: {words}>"

    def _form(self) -> EventData:
        layouts = checks.listed(self.layouts, MOST_LAYOUTS, "layouts")
        return {**form_without_layouts(self), "layouts": [to_data(layout) for layout in layouts]}


form_of.register(Event, Event._form)


def form_without_layouts(event: Event) -> EventView:
    """Return the part of an event's JSON form that anyone may see."""
    return {"kind": event.kind, "roll": event.roll, "player": event.player, "at": event.at}


@json_read.reads(Event)
def read_event(data: object) -> Event:
    """Read an event from its JSON form, or from its entry in a saved game."""
    entries = json_read.record(data, ["kind"], ["roll", "player", "at", "layouts", "placements"])
    kind = entries["kind"]
    if not isinstance(kind, str) or kind not in get_args(EventKind):
        raise unknown("kind of move", kind, get_args(EventKind))
    layout_forms = json_read.array(entries.get("layouts", []), MOST_LAYOUTS, "layouts")
    if "placements" in entries:  # That is what a saved game calls a claim's one layout.
        layout_forms.append(entries["placements"])

    roll = entries.get("roll")
    if roll is not None:
        roll = checks.integer(roll, "a roll", 1, limits.ROLLS)
    player = entries.get("player")
    if player is not None:
        player = checks.integer(player, "the player", 0, 1)
    layouts = tuple(tuple(json_read.layout(form)) for form in layout_forms)
    time = entries.get("at")
    if time is not None:
        time = checks.finite(time, "the time of a move")
    return Event(cast(EventKind, kind), roll, player, layouts, time)


@json_read.reads(list[Event])
def _read_history(data: object) -> list[Event]:
    events = []
    for number, form in enumerate(json_read.array(data, limits.EVENTS, "moves"), 1):
        with json_read.at(f"move {number}"):
            events.append(read_event(form))
    return events
