"""The library with no numba and no OR-Tools: here, and in real Pyodide.

Those tests need UBONGO_PYODIDE to name a site from tests/support/pyodide_site.py.
"""

import os
import re
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browser import chromium
from processes import python

import ubongo

DOCS = Path(__file__).parents[2] / "docs"
HIDDEN = "import sys; sys.modules.update(numba=None, llvmlite=None, ortools=None)\n"
GAME = """
import ubongo as u
game = u.GameState.start(side="B", handicap=True)
while game.winner is None:
    while game.phase == "roll":
        game = game.roll(len(game.history) % game.faces + 1)
    puzzle = game.puzzle(1)
    laid = [u.legal_spots(puzzle, [], puzzle.tiles[0])[0]]
    while (advice := u.hint(puzzle, laid)).place:
        laid = [*(one for one in laid if one not in advice.remove), advice.place]
    game = game.claim(1, u.to_data(laid), task=game.task(1))
print(game.scores, u.GameState.from_json(game.to_json()) == game, u.audit())
print(u.difficulty(puzzle), len(u.to_svg(puzzle, sorted(laid, key=repr))))
print([u.generate_puzzle(f"2027-01-0{day}", 6 * day).to_code() for day in range(1, 6)])
print(u.generate_deck(3, tiles=u.load_tiles("3d"), sizes=[3], boards=1, rolls=2).fingerprint)
print(u.ExactCover([[n % 2**16] for n in range(2**16 + 1)]))  # Its sizes multiply past 32 bits.
strip = u.Puzzle(u.Shape.parse(("#" * 20 + "/") * 3), u.load_tiles("pentominoes"))
print(u.count(strip, workers=2), u.count(strip, distinct=True))
"""
BY_NAME = """
print(u.available_backends())
try:
    u.solve(puzzle, backend="bitboard")
except u.BackendError as error:
    print(error)
"""


@pytest.fixture(scope="module")
def site():
    return Path(os.environ.get("UBONGO_PYODIDE") or pytest.skip("UBONGO_PYODIDE is not set"))


@pytest.fixture(scope="module")
def on_a_server():
    return python(GAME).splitlines()


def check(output, on_a_server):
    *game, backends, refusal = output.splitlines()
    assert game == on_a_server
    assert game[0] == "(0, 5) True <AuditReport: 360 of 360 tasks ok>"
    assert game[-1] == "8 2"
    assert backends == "('algox',)"
    assert "'algox' runs everywhere" in refusal


@pytest.mark.slow
def test_a_game_needs_neither_numba_nor_or_tools(on_a_server):
    check(python(HIDDEN + GAME + BY_NAME), on_a_server)


@pytest.mark.slow
def test_the_wheel_installs_in_pyodide_and_plays_as_on_a_server(site, on_a_server):
    command = ["node", site / "run_pyodide.mjs"]
    done = subprocess.run(
        command, input=GAME + BY_NAME, capture_output=True, text=True, timeout=200
    )
    assert (done.returncode, done.stderr) == (0, "")
    check(done.stdout, on_a_server)


@pytest.mark.browser
def test_the_manuals_page_plays_a_game(site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, chromium() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        heading = page.locator("h1").inner_text(timeout=120_000)
        lost = int(re.fullmatch(r"Player [01] wins, 5 to (\d)", heading)[1])
        assert page.locator("body > svg").count() == 5 + lost
        server.shutdown()


def test_the_manual_shows_that_page_and_it_names_this_version():
    page = (DOCS / "examples" / "in_browser.html").read_text("utf-8")
    assert page in (DOCS / "front-end.md").read_text("utf-8")
    assert f"ubongo-{ubongo.__version__}-py3" in page
