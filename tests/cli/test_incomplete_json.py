"""What `solve --json` has printed when it is stopped is valid, and says that it is incomplete."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from formats.test_schema import validator
from processes import COMMAND

ENDLESS = "solve big.txt --tiles dominoes.toml --backend algox --json"


@pytest.fixture(autouse=True)
def files(run):
    Path("big.txt").write_text("\n".join(["#" * 10] * 10))
    Path("dominoes.toml").write_text('tiles.D = { shape = "##", copies = 50 }')
    Path("tasks.txt").write_text(f"* D\n* {'D' * 50}\n* D")
    items = [f"i{k}" for k in range(60)]
    Path("big.dlx").write_text("\n".join([" ".join(items), *items, *items]))


@pytest.mark.parametrize(
    ("line", "kind", "growing"),
    [
        (f"{ENDLESS} --all --timeout 0.3", "SolveOutput", "covers"),
        (f"{ENDLESS} --all --timeout 0", "SolveOutput", None),
        (f"{ENDLESS} --count --timeout 0.1", "CountOutput", None),
        (
            "solve big.dlx --backend algox --json --all --timeout 0.3",
            "ExactCoverOutput",
            "solutions",
        ),
    ],
)
def test_a_time_out(run, line, kind, growing):
    status, out, _ = run(line)
    data = json.loads(out)
    validator(kind).validate(data)
    assert (status, data["complete"], "time limit" in data["reason"]) == (3, False, True)
    assert "count" not in data
    assert growing is None or data[growing]


@pytest.mark.parametrize("asked", ["--all", "--count"])
def test_a_list_keeps_the_answers_before_it(run, asked):
    status, out, _ = run(f"{ENDLESS} {asked} --file tasks.txt --timeout 0.3")
    assert (status, [one.get("complete") for one in json.loads(out)]) == (3, [None, False])


def test_bad_input_prints_nothing(run):
    assert run(f"{ENDLESS} --all --timeout -1")[:2] == (2, "")


@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
@pytest.mark.slow
def test_ctrl_c_while_the_pipe_is_full():
    def listen():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*COMMAND, *ENDLESS.split(), "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=listen) as process:
        start = process.stdout.read(100_000)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(signal.SIGINT)
        data = json.loads(start + process.stdout.read())
    assert (process.returncode, data["complete"]) == (130, False)
    assert {len(cover) for cover in data["covers"]} == {50}
