"""A cancel is heard while a document is drawn, as well as while its tasks are solved."""

import threading
from unittest import mock

import pytest

import ubongo
from ubongo import Deck, SearchCancelled, SearchTimeout, to_html

BUILT_IN = ubongo.load_deck()
DECK = Deck(BUILT_IN.tiles, list(BUILT_IN.boards.values())[:3])
PUZZLES = [DECK.puzzle(*task) for task in DECK.tasks()]
CALLS = {
    "set": lambda **how: to_html(DECK, **how),
    "set without solutions": lambda **how: to_html(DECK, solutions=False, **how),
    "proofreading": lambda **how: to_html(DECK, proofread=True, **how),
    "booklet": lambda **how: to_html(PUZZLES, **how),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("step", ["figure.escaped", "pages.shortened"])
def test_nothing_more_is_drawn_after_a_cancel(name, step):
    """The cancel comes with the first line of text, or with the first page."""
    cancel = threading.Event()

    def cancelling(*_, **__):
        assert not cancel.is_set()
        cancel.set()
        return "12"

    with mock.patch(f"ubongo.render.{step}", cancelling), pytest.raises(SearchCancelled):
        CALLS[name](cancel=cancel)


@pytest.mark.parametrize("name", CALLS)
def test_a_limit_holds_for_its_own_call_alone_and_progress_ends_with_the_drawing(name):
    with pytest.raises(SearchTimeout):
        CALLS[name](timeout=0)
    assert ubongo.to_svg(DECK).startswith("<svg")
    seen = []
    with mock.patch("ubongo.base.control._REPORT_EVERY", 0):
        CALLS[name](progress=seen.append)
    fractions = [one.fraction for one in seen]
    assert (fractions, fractions[-1]) == (sorted(fractions), 1)


def test_an_export_stops_between_two_tasks():
    cancel = threading.Event()
    form = mock.Mock(side_effect=lambda _: cancel.set() or {})
    with mock.patch("ubongo.publish.export.outcome_form", form), pytest.raises(SearchCancelled):
        ubongo.export_deck(DECK, cancel=cancel)
    assert form.call_count == 1
