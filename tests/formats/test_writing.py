"""A file is written whole or not at all, on any system."""

import os
import stat
from unittest import mock

import pytest
from samples import dominoes

import ubongo
from ubongo.base.files.writing import write_whole

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and /dev")


def held_for(tries):
    """A rename that fails at first, as on Windows while another program has the file open."""
    refusals = [PermissionError(13, "Access is denied")] * tries
    return mock.patch("os.replace", wraps=os.replace, side_effect=refusals + [mock.DEFAULT] * 99)


def test_a_checkpoint_waits_for_a_program_that_holds_it(tmp_path):
    with held_for(3), mock.patch("time.sleep"):
        assert ubongo.count(dominoes(4, 4), checkpoint=tmp_path / "so-far") == 36
    assert os.listdir(tmp_path) == ["so-far"]


def test_a_file_that_is_never_let_go_stays_as_it_was(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with held_for(99), mock.patch("time.sleep"), pytest.raises(ubongo.FileError, match="denied"):
        write_whole(path, "new")
    assert (os.listdir(tmp_path), path.read_text()) == (["kept"], "old")


@posix
def test_the_file_is_synced_and_then_its_folder(tmp_path):
    synced = []
    with mock.patch("os.fsync", lambda fd: synced.append(stat.S_ISDIR(os.fstat(fd).st_mode))):
        write_whole(tmp_path / "new", "text")
    assert synced == [False, True]


@posix
def test_a_link_and_a_mode_are_kept(tmp_path):
    real = tmp_path / "real"
    real.touch(0o600)
    link = tmp_path / "link"
    link.symlink_to(real)
    write_whole(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


@posix
def test_a_stream_that_the_shell_made_a_file_is_added_to(tmp_path):
    log = tmp_path / "log"
    with open(log, "a") as stream:
        print("first", file=stream, flush=True)
        write_whole(f"/dev/fd/{stream.fileno()}", "second\n")
        print("third", file=stream)
    assert log.read_text() == "first\nsecond\nthird\n"
