"""Other encodings, shells, platforms and kinds of install, as far as they can be had here."""

import errno
import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from packaging.requirements import Requirement
from processes import COMMAND, environment, python
from samples import dominoes

import ubongo
from ubongo.base.files.text import data_folder
from ubongo.cli import executors


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437", "utf-8"])
def test_a_survey_reads_back_whatever_the_encoding_of_the_output(run, encoding):
    Path("tiles.toml").write_text('[tiles]\n"Gr\u00fcn" = "##"\n"\u4e16" = "#"', "utf-8")
    Path("r\u00e9gion").write_text("###")
    words = [
        "survey",
        "r\u00e9gion",
        "r\u00e9gion",
        "2",
        "--tiles=tiles.toml",
        "-s",
        "--backend=algox",
    ]
    output = subprocess.check_output(COMMAND + words, env=environment(PYTHONIOENCODING=encoding))
    Path("sets").write_bytes(output)
    tiles = ubongo.load_tiles("tiles.toml")
    assert ubongo.load_problems("sets", tiles) == [("Gr\u00fcn", "\u4e16")] * 2


def test_a_count_that_javascript_would_round_has_its_text_beside_it(run):
    Path("strip").write_text(("#" * 80 + "\n") * 2)
    Path("tiles.toml").write_text('tiles.D = { shape = "##", copies = 80 }')
    Path("deck.toml").write_text(
        f'tiles.D = "##"\n[boards.A1]\nregion = "{"#" * 80}/{"#" * 80}"\nrolls = ["{"D " * 80}"]'
    )
    found = [
        json.loads(run(f"solve strip {'D ' * 80} --tiles tiles.toml --count --json")[1]),
        json.loads(run("audit deck.toml --json")[1])["tasks"][0],
        json.loads(run("export deck.toml")[1])["boards"][0]["rolls"][0],
    ]
    assert {(one["count"], one["count_text"]) for one in found} == {
        (37889062373143906, "37889062373143906")
    }


@pytest.mark.filterwarnings("error")
def test_numpy_scalars_are_taken_and_arrays_get_our_own_error():
    square = dominoes(2, 2)
    array = np.array([True, False])
    assert ubongo.count(square, timeout=np.float32(20), distinct=np.True_, limit=np.int8(5)) == 1
    assert ubongo.count(square, timeout=10**400) == 2
    assert ubongo.GameState.start(handicap=np.True_).handicap is ubongo.Pose(0, np.True_).flipped
    for call in (
        lambda: ubongo.count(square, distinct=array),
        lambda: ubongo.covers(square, distinct=array),
        lambda: ubongo.count(square, timeout=array),
        lambda: ubongo.audit(difficulty=array),
        lambda: ubongo.save_deck(ubongo.load_deck(), "unwritten", overwrite=array),
    ):
        with pytest.raises(ubongo.InvalidValue):
            call()


def test_the_shell_can_complete_a_command():
    typed = {"_UBONGO_COMPLETE": "bash_complete", "COMP_WORDS": "ubongo til", "COMP_CWORD": 1}
    assert subprocess.check_output(COMMAND, env=environment(**typed)).split() == [b"plain,tiles"]


def test_on_windows_a_closed_pipe_is_quiet_and_a_pool_is_small_enough(run):
    closed = OSError(errno.EINVAL, "Invalid argument")
    with mock.patch("ubongo.cli.tiles.say", side_effect=closed), mock.patch("os.dup2"):
        assert run("tiles")[0] == 2
        with mock.patch.object(sys, "platform", "win32"):
            assert run("tiles") == (141, "", "")
    with (
        mock.patch("concurrent.futures.ProcessPoolExecutor") as pool,
        mock.patch.object(sys, "platform", "win32"),
        executors.executor(200, None),
    ):
        assert pool.call_args.args == (61,)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
def test_bad_input_has_its_status_even_if_the_message_cannot_be_written():
    with open("/dev/full", "w") as full:
        assert subprocess.run([*COMMAND, "audit", "nowhere.toml"], stderr=full).returncode == 2


def test_the_built_in_data_is_found_in_a_zip(tmp_path):
    package = Path(ubongo.__file__).parent
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for folder, name, kind in [
            (package, "", "py"),
            (package, "", "pyi"),
            (data_folder(), "_data/", "toml"),
        ]:
            for path in folder.rglob(f"*.{kind}"):
                archive.write(path, f"ubongo/{name}{path.relative_to(folder)}")
    code = "import ubongo as u; print('.zip' in u.__file__, u.load_deck(), len(u.load_tiles('3d')))"
    shown = python(code, tmp_path, PYTHONPATH=tmp_path / "all.zip")
    assert shown == f"True {ubongo.load_deck()} 16"


PYTHONS = range(11, 17)
# The minor versions of Python for which numba, and then OR-Tools, have a wheel.
WHEELS = {
    ("linux", "x86_64"): (range(11, 16), range(11, 16)),
    ("linux", "aarch64"): (range(11, 16), range(11, 15)),
    ("darwin", "arm64"): (range(11, 16), range(11, 16)),
    ("darwin", "x86_64"): (range(11, 14), range(11, 16)),
    ("win32", "AMD64"): (range(11, 16), range(11, 16)),
    ("win32", "ARM64"): (range(12, 15), ()),
    ("win32", "x86"): ((), ()),
    ("linux", "armv7l"): ((), ()),
    ("linux", "ppc64le"): ((), ()),
    ("freebsd14", "amd64"): ((), ()),
    ("emscripten", "wasm32"): ((), ()),
}


def asked_for(name, system, machine, minor):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    there = {"sys_platform": system, "platform_machine": machine, "python_version": f"3.{minor}"}
    every = map(Requirement, project["project"]["dependencies"])
    return [one.specifier for one in every if one.name == name and one.marker.evaluate(there)]


@pytest.mark.parametrize(("system", "machine"), WHEELS)
def test_a_package_is_asked_for_just_where_it_has_a_wheel(system, machine):
    for name, has_wheel in zip(["numba", "ortools"], WHEELS[system, machine], strict=True):
        times = [len(asked_for(name, system, machine, minor)) for minor in PYTHONS]
        assert times == [int(minor in has_wheel) for minor in PYTHONS]


def test_the_versions_that_are_asked_for_are_those_with_a_wheel():
    (on_intel_macs,) = asked_for("numba", "darwin", "x86_64", 13)
    assert list(on_intel_macs.filter(["0.62.1", "0.63.0"])) == ["0.62.1"]
    (on_3_15,) = asked_for("ortools", "linux", "x86_64", 15)
    assert list(on_3_15.filter(["9.15.6755", "10.0.0rc1"])) == ["10.0.0rc1"]
