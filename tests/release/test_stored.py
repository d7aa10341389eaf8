"""What users stored with a release opens, whole, in every later one."""

import dataclasses
import json
import pickle
import shutil
import typing
from pathlib import Path

import pytest
from processes import python
from release import stored

import ubongo
from ubongo import GameState, Placement, Pose, Puzzle, Shape, SoloState, Tile

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/forms.json"))
PICKLES = sorted(path for folder in RELEASES for path in folder.glob("*.pickle"))
CLASSES = [getattr(ubongo, name) for name in ubongo.__all__]
CLASSES = [kind for kind in CLASSES if isinstance(kind, type)]

each_release = pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
each_later_release = pytest.mark.parametrize(
    "folder", [folder for folder in RELEASES if folder.name != "bd548ce"], ids=lambda f: f.name
)
each_pickle = pytest.mark.parametrize("path", PICKLES, ids=lambda p: f"{p.parent.name}-{p.stem}")


@pytest.fixture(scope="module")
def values():
    return stored.values()


def unordered(value):
    """The order of a report's mends is no promise."""
    if isinstance(value, ubongo.AuditReport):
        return dataclasses.replace(value, tasks=tuple(map(unordered, value.tasks)))
    is_task = isinstance(value, ubongo.TaskReport)
    return dataclasses.replace(value, mends=set(value.mends)) if is_task else value


def holds(new, old):
    """Whether JSON data has all that it had. Objects may have gained keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_every_release_is_among_them():
    assert {"bd548ce", "c0df4b2", "5234437"} == {folder.name for folder in RELEASES}


@each_pickle
def test_pickled_values_equal_those_made_today(path, values):
    loaded = pickle.loads(path.read_bytes())["values"]
    for name, value in loaded.items():
        assert (type(value), unordered(value)) == (type(values[name]), unordered(values[name])), (
            name
        )
        assert repr(value) == repr(values[name])
        assert pickle.loads(pickle.dumps(value)) == value


@each_pickle
def test_pickled_values_still_work(path):
    everything = pickle.loads(path.read_bytes())
    loaded, reports = everything["values"], everything["reports"]
    assert ubongo.solve(loaded["puzzle"]) == loaded["cover"]
    assert ubongo.verify(loaded["cover"].puzzle, loaded["cover"])
    assert len(ubongo.legal_spots(loaded["puzzle with spares"], [], "D")) == 4  # Two on each layer.
    assert ubongo.count(loaded["problem"]) == 2
    assert len(loaded["solid tile"].orientations) == 12
    assert loaded["duel"].claim(1, ubongo.solve(loaded["duel"].puzzle(1))).scores == (0, 4)
    assert ubongo.audit(loaded["deck"]).warnings == reports["audit"].warnings
    assert reports["audit"].tasks[0].cover == loaded["cover"]
    assert "queens_8" in str(reports["bench"])
    assert list(reports["bench"].warm_up) == ["algox"]


@each_pickle
def test_pickled_errors_keep_their_class_and_message(path):
    today = {type(error): str(error) for error in stored.errors()}
    for error in pickle.loads(path.read_bytes())["errors"]:
        assert str(error) == today[type(error)]


@each_pickle
def test_a_pickle_opens_before_ubongo_is_imported(path):
    code = f"import pickle; print(pickle.load(open({str(path)!r}, 'rb'))['values']['deck'])"
    assert python(code) == "<Deck 'Small': 1 board, 3 tiles>"


@pytest.mark.parametrize("module", ["_model.cover", "_puzzle"])
def test_a_class_is_found_under_any_old_module_and_no_stand_in_is_made_unasked(module):
    """Those releases named a class by its private module if it had been loaded late."""
    code = f"""
        import pickle, sys, ubongo
        print([name for name in sys.modules if name.startswith("ubongo._")])
        print(pickle.loads(b"cubongo.{module}\\nCover\\n.") is ubongo.Cover)
    """
    assert python(code) == "[]\nTrue"


def test_the_annotations_of_public_classes_can_be_resolved():
    hints = {kind: typing.get_type_hints(kind) for kind in CLASSES}
    assert hints[Placement] == {"tile": str, "cells": frozenset[tuple[int, ...]]}
    assert "unused-tile" in typing.get_args(hints[ubongo.AuditWarning]["kind"])


@each_release
def test_decks_and_saved_games_load(folder):
    assert ubongo.load_deck(folder / "small.toml") == stored.small_deck()
    deck = ubongo.load_deck(folder / "generated.toml")
    assert GameState.from_json((folder / "duel.json").read_text(), deck) == stored.duel(deck)
    assert SoloState.from_json((folder / "solo.json").read_text(), deck) == stored.solo(deck)


@each_release
def test_json_forms_are_read_and_still_written(folder, values):
    forms = json.loads((folder / "forms.json").read_text())
    for name, value in values.items():
        if name in forms and isinstance(value, Shape | Tile | Puzzle | Placement | Pose):
            assert ubongo.from_data(type(value), forms[name]) == value
    assert ubongo.from_data(list[Placement], forms["cover"]) == list(values["cover"])
    assert holds(stored.forms(), forms)
    export = json.loads((folder / "export.json").read_text())
    assert holds(ubongo.export_deck(stored.small_deck()), export)


@each_later_release
def test_saved_games_of_format_2_load(folder):
    deck = ubongo.load_deck(folder / "generated.toml")
    duel, solo = ((folder / f"{name}-2.json").read_text() for name in ("duel", "solo"))
    assert json.loads(duel)["format"] == json.loads(solo)["format"] == 2
    assert GameState.from_json(duel, deck) == stored.short_duel(deck)
    assert SoloState.from_json(solo, deck) == stored.timed_solo(deck)


@each_later_release
def test_puzzle_codes_and_dlx_text_are_read(folder):
    codes = json.loads((folder / "codes.json").read_text())
    today = stored.puzzles()
    assert len(codes) >= 4
    assert [name for name, code in codes.items() if Puzzle.from_code(code) != today[name]] == []
    problem = ubongo.ExactCover.from_dlx((folder / "problem.dlx").read_bytes())
    assert set(ubongo.covers(problem)) == set(ubongo.covers(stored.colored_problem()))
    assert ubongo.count(problem) == 7 + 3


def test_a_saved_game_of_format_3_loads():
    folder = Path(__file__).parent / "5234437"
    deck = ubongo.load_deck(folder / "generated.toml")
    text = (folder / "solo-3.json").read_text()
    assert json.loads(text)["format"] == 3
    assert SoloState.from_json(text, deck) == stored.unclocked_solo(deck)


def test_a_benchmarks_report_opens_and_its_log_is_added_to(tmp_path):
    """That log does not say what code was timed, so its cases run again."""
    folder = Path(__file__).parent / "5234437"
    old = ubongo.BenchReport.from_json((folder / "bench.json").read_bytes())
    assert holds(json.loads(old.to_json()), json.loads((folder / "bench.json").read_text()))
    log = Path(shutil.copy(folder / "bench.jsonl", tmp_path))
    new = stored.logged_bench(log)
    assert [(one.case, one.message) for one in new.results] == [
        (one.case, one.message) for one in old.results
    ]
    assert log.read_text().startswith((folder / "bench.jsonl").read_text())
    assert stored.logged_bench(log).results == new.results


@each_later_release
@pytest.mark.parametrize(("name", "expected"), [("puzzle", 3_940), ("problem", 365_596)])
def test_a_checkpoint_is_resumed(folder, name, expected, tmp_path):
    path = Path(shutil.copy(folder / f"checkpoint-{name}.json", tmp_path))
    (account,) = json.loads(path.read_text())["accounts"].values()
    assert account["pending"]
    assert int(account["total"], 16)
    assert ubongo.count(**stored.long_counts()[name], checkpoint=path) == expected
