"""The example game on a port of its own, with a clock that the test moves, and ways to play it."""

import http.client
import json
import re
import runpy
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import pytest
from browser import unavailable

import ubongo
from ubongo import Pose

SERVER = Path(__file__).parents[2] / "docs" / "examples" / "web_game" / "server.py"
DECK = ubongo.load_deck()
PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}
NO_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw Error('denied') } })"


def load_example():
    try:
        return runpy.run_path(str(SERVER))
    except ImportError as error:
        unavailable(f"the example needs {error.name}")


class Site:
    def __init__(self, port):
        self.port, self.url, self.example = port, f"http://127.0.0.1:{port}", load_example()
        self.paused = threading.Event()  # A pause has been served.
        self.restart()

    def restart(self, **options):
        """Forget every game. The port stays."""
        self.now = 0.0
        self.app = self.example["create_app"](seed=1, clock=lambda: self.now, **options)

    async def __call__(self, scope, receive, send):
        await self.app(scope, receive, send)
        if scope["path"].endswith("/pause"):
            self.paused.set()

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30))

    def request(self, method, path, body=None, **headers):
        """The status and the JSON of the answer."""
        with self.connect() as connection:
            data = None if body is None else json.dumps(body)
            connection.request(method, path, data, {"Content-Type": "application/json", **headers})
            response = connection.getresponse()
            text = response.read()
        return response.status, json.loads(text) if text[:1] == b"{" else None

    def start(self, **settings):
        return Client(self, self.request("POST", "/games", settings)[1]["key"])

    def duel(self, **settings):
        host = self.start(opponent="person", **settings)
        _, answer = self.request("POST", f"/invites/{host.view()['invite']}")
        return host, Client(self, answer["key"])


@contextmanager
def serving():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        site = Site(listener.getsockname()[1])
        import uvicorn

        ubongo.warm_up()
        server = uvicorn.Server(uvicorn.Config(site, log_config=None, lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield site
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serving_by_command(host):
    """Run the server as its user would, on a loopback address, and give the URL that it prints."""
    load_example()
    try:
        with socket.create_server((host, 0)) as probe:
            port = probe.getsockname()[1]
    except OSError:
        pytest.skip(f"this computer has no address {host}")
    command = [sys.executable, SERVER, "--host", host, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            while not is_listening(host, port):
                assert server.poll() is None
                time.sleep(0.05)
            yield url
        finally:
            server.terminate()


def is_listening(host, port):
    with socket.socket() as client:
        return client.connect_ex((host, port)) == 0


@contextmanager
def visiting(browser, site):
    """Give a function that opens the page, at a client's seat or at an address.

    Each visit is from a browser of its own, unless it is a tab `beside` another player's.
    """
    players = []

    def visit(seat=None, address=None, beside=None, **device):
        if beside:
            context = beside.page.context
        else:
            context = browser.new_context(reduced_motion="reduce", **device)
        player = Player(context.new_page(), site)
        players.append(player)
        player.page.goto(address or f"{site.url}/#{seat.key if seat else ''}")
        if seat:
            player.settle()
        return player

    yield visit
    for player in players:
        player.page.context.close()
    assert [error for player in players for error in player.errors] == []


def racing(site, **settings):
    """Return a seat in its first race against the computer."""
    seat = site.start(**settings)
    roll(seat)
    return seat


def pieces(placements):
    poses = {p.tile: Pose.of(DECK.tiles[p.tile], p) for p in placements}
    return [{"tile": tile, "pose": ubongo.to_data(pose)} for tile, pose in poses.items()]


class Client:
    """A program in one seat, which knows the answers."""

    def __init__(self, site, key):
        self.site, self.key = site, key

    def view(self):
        status, view = self.site.request("GET", f"/games/{self.key}")
        assert status == 200
        return view

    def send(self, move, laid=None, **query):
        body = None if laid is None else {"laid": pieces(laid)}
        return self.site.request("POST", f"/games/{self.key}/{move}?{urlencode(query)}", body)

    def do(self, move, laid=None, **query):
        status, answer = self.send(move, laid, **query)
        assert status == 200, answer
        return answer

    def refusal(self, move, laid=None, **query):
        status, answer = self.send(move, laid, **query)
        assert status in (409, 422), answer
        return answer["reason"]

    def puzzle(self):
        view = self.view()
        return DECK.puzzle(view["board"], view["rolls"][-view["tasks_left"][view["player"]]])

    def cover(self):
        return list(ubongo.solve(self.puzzle()))

    def finish(self):
        return self.do("claim", self.cover())


def roll(*clients):
    """Roll until the race is on."""
    while clients[0].view()["phase"] == "roll":
        for client in clients:
            client.do("roll")


def win_rounds(count, winner, *others):
    for _ in range(count):
        roll(winner, *others)
        for _ in range(winner.view()["tasks_left"][winner.view()["player"]]):
            winner.finish()
        winner.site.now += 1


class Player:
    """Someone at the page, who knows the answers."""

    def __init__(self, page, site):
        self.page, self.site, self.errors = page, site, []
        page.on("pageerror", lambda error: self.errors.append(error))
        page.set_default_timeout(15_000)

    @property
    def seat(self):
        return Client(self.site, self.page.evaluate("location.hash.slice(1)"))

    def settle(self):
        self.until("document.body.ariaBusy === 'false'")

    def until(self, condition):
        self.page.wait_for_function(condition)

    def press(self, *buttons):
        for button in buttons:
            self.until(f"!document.getElementById('{button}').disabled")
            self.page.click(f"#{button}")
            self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def hears(self, words):
        self.until(f"document.getElementById('status').textContent.includes({words!r})")

    def is_told(self, words):
        """Wait for the reason that the set-up dialog gives for opening."""
        self.until(f"setup.open && why.textContent.includes({words!r})")

    def invite(self):
        """Start a game with a friend, and return its invitation."""
        self.page.select_option("[name=opponent]", "person")
        self.press("start")
        return self.page.input_value("#invite")

    def open(self, address):
        self.page.goto("about:blank")
        self.page.goto(address)

    def stop_polling(self):
        self.page.evaluate("for (let id = setTimeout(Date); id; id--) clearInterval(id)")
        self.settle()

    def set_hidden(self, hidden):
        """Hide or show the tab, which a browser under Playwright never does itself."""
        script = """hidden => {
            Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
            document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
        }"""
        self.page.evaluate(script, hidden)
        self.settle()

    def cut_off(self):
        """Name the controls and texts that leave their place, or are too small for their words."""
        script = """nodes => nodes.filter(node => {
            const box = node.getBoundingClientRect();
            const parent = node.closest(".player, dialog") ?? document.body;
            const place = parent.getBoundingClientRect();
            const scrolls = node.parentNode.closest("section");
            const spills = node.matches("button, b, .score") && node.scrollWidth > node.clientWidth;
            return box.width && (spills || box.left < place.left - 1 || box.right > place.right + 1
                || !scrolls && (box.top < 0 || box.bottom > innerHeight));
        }).map(node => node.id || node.name)"""
        watched = "button, select, input, h2, .player b, .score, #status, #invitation"
        return self.page.eval_on_selector_all(watched, script)

    def sees_laid(self, count):
        self.until(f"document.querySelectorAll('.piece.laid').length === {count}")

    def scores(self):
        return [self.page.inner_text(f"#score-{side}").count("●") for side in (0, 1)]

    def cover(self):
        return self.seat.cover()

    def drawn(self, name):
        """How a tile lies on the screen."""
        script = "node => [node.style.translate, node.firstChild.style.transform]"
        return self.page.eval_on_selector(f"[data-tile={name}]", script)

    def on_screen(self, x, y):
        script = """([x, y]) => {
            const point = new DOMPoint(x, y).matrixTransform(table.getScreenCTM());
            return [point.x, point.y];
        }"""
        return self.page.evaluate(script, [x, y])

    def middle_of(self, name):
        """In cells."""
        return [*map(float, re.findall(r"-?[\d.]+", self.drawn(name)[0])), 0][:2]

    def route(self, placement):
        """From the tile's middle to a little off its spot, which snapping must make good."""
        (top, left), (height, width) = placement.shape.origin, placement.shape.size
        target = self.on_screen(left + width / 2 + 0.3, top + height / 2 - 0.2)
        return self.on_screen(*self.middle_of(placement.tile)), target

    def drag(self, start, target):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*target)
        self.page.mouse.up()
        self.settle()

    def by_mouse(self, placement):
        pose = Pose.of(DECK.tiles[placement.tile], placement)
        start, target = self.route(placement)
        for button in ["right" if pose.flipped else "left"] + ["left"] * pose.turns:
            self.page.mouse.click(*start, button=button)
        self.drag(start, target)

    def by_touch(self, placement):
        pose = Pose.of(DECK.tiles[placement.tile], placement)
        start, target = self.route(placement)
        self.page.touchscreen.tap(*start)
        if pose.flipped:
            self.page.tap("#flip")
            self.until("document.querySelector('.chosen .body').style.transform.includes('X(-1')")
        for _ in range(pose.turns):
            self.page.touchscreen.tap(*start)
        finger = self.page.context.new_cdp_session(self.page)
        for kind, points in [("Start", [start]), ("Move", [target]), ("End", [])]:
            touches = [{"x": x, "y": y} for x, y in points]
            finger.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches}
            )
        self.settle()

    def by_keyboard(self, placement):
        """With the arrow keys alone: it is never let go with Enter."""
        pose = Pose.of(DECK.tiles[placement.tile], placement)
        number = [tile.name for tile in self.seat.puzzle().tiles].index(placement.tile) + 1
        self.keys(str(number), *"f" * pose.flipped, *"r" * pose.turns, "ArrowUp")
        (x, y), (height, width) = self.middle_of(placement.tile), placement.shape.size
        down, across = round(pose.offset[0] - y + height / 2), round(pose.offset[1] - x + width / 2)
        steps = {"Down": down, "Up": -down, "Right": across, "Left": -across}
        self.keys(*(f"Arrow{way}" for way, n in steps.items() for _ in range(n)))

    def finish(self, method):
        """All but the last tile are laid from elsewhere, to save time."""
        *most, last = self.cover()
        self.seat.do("layout", most)
        self.sees_laid(len(most))
        method(last)

    def solve(self, method):
        for placement in self.cover():
            method(placement)
