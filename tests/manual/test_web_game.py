"""The example game, played through its page. The test moves the server's clock."""

import ast
import re
import runpy
import socket
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from browser import chromium, unavailable

import ubongo
from ubongo import Pose

SERVER = Path(__file__).parents[2] / "docs" / "examples" / "web_game" / "server.py"
DECK = ubongo.load_deck()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def site(browser):
    try:
        import uvicorn

        create_app = runpy.run_path(str(SERVER))["create_app"]
    except ImportError as error:
        unavailable(f"the example needs {error.name}")
    ubongo.warm_up()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        site = SimpleNamespace(url=f"http://127.0.0.1:{listener.getsockname()[1]}", now=0.0)
        app = create_app(seed=1, clock=lambda: site.now)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield site
        server.should_exit = True
        thread.join()


class Player:
    """Someone at the page, who knows the answers."""

    def __init__(self, page, site):
        self.page, self.site, self.errors = page, site, []
        page.on("pageerror", lambda error: self.errors.append(error))
        page.set_default_timeout(15_000)
        page.goto(site.url)

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def press(self, button):
        self.page.click(f"#{button}")
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def hears(self, words):
        self.page.locator("#status", has_text=words).wait_for()

    def scores(self):
        return [self.page.inner_text(f"#score-{player}").count("●") for player in (0, 1)]

    def cover(self, die=-1):
        board = self.page.inner_text("#board-name").split()[1]
        self.puzzle = DECK.puzzle(board, int(self.page.locator(".die").all_inner_texts()[die]))
        return ubongo.solve(self.puzzle)

    def on_screen(self, x, y):
        script = """([x, y]) => {
            const point = new DOMPoint(x, y).matrixTransform(table.getScreenCTM());
            return [point.x, point.y];
        }"""
        return self.page.evaluate(script, [x, y])

    def middle_of(self, name):
        """In cells."""
        place = self.page.eval_on_selector(f"[data-tile={name}]", "node => node.style.translate")
        return [*map(float, re.findall(r"-?[\d.]+", place)), 0][:2]

    def route(self, placement):
        """From the tile's middle to a little off its spot, which snapping must make good."""
        (top, left), (height, width) = placement.shape.origin, placement.shape.size
        target = self.on_screen(left + width / 2 + 0.3, top + height / 2 - 0.2)
        return self.on_screen(*self.middle_of(placement.tile)), target

    def by_mouse(self, placement):
        pose, mouse = Pose.of(DECK.tiles[placement.tile], placement), self.page.mouse
        start, target = self.route(placement)
        for button in ["right"] * pose.flipped + ["left"] * pose.turns:
            mouse.click(*start, button=button)
        mouse.move(*start)
        mouse.down()
        mouse.move(*target, steps=2)
        mouse.up()
        self.settle()

    def by_touch(self, placement):
        pose = Pose.of(DECK.tiles[placement.tile], placement)
        start, target = self.route(placement)
        self.page.touchscreen.tap(*start)  # This turns it once.
        if pose.flipped:
            self.page.tap("#flip")
        for _ in range((pose.turns + (1 if pose.flipped else -1)) % 4):
            self.page.touchscreen.tap(*start)
        finger = self.page.context.new_cdp_session(self.page)
        for kind, points in [("Start", [start]), ("Move", [target]), ("End", [])]:
            touches = [{"x": x, "y": y} for x, y in points]
            finger.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches}
            )
        self.settle()

    def by_keyboard(self, placement):
        pose = Pose.of(DECK.tiles[placement.tile], placement)
        number = [tile.name for tile in self.puzzle.tiles].index(placement.tile) + 1
        self.keys(str(number), *"f" * pose.flipped, *"r" * pose.turns, "Enter")
        (x, y), (height, width) = self.middle_of(placement.tile), placement.shape.size
        down, across = round(pose.offset[0] - y + height / 2), round(pose.offset[1] - x + width / 2)
        steps = {"Down": down, "Up": -down, "Right": across, "Left": -across}
        self.keys(*(f"Arrow{way}" for way, n in steps.items() for _ in range(n)), "Enter")

    def solve(self, method, die=-1):
        for placement in self.cover(die):
            method(placement)


@pytest.fixture
def visit(browser, site):
    players = []

    def visit(**device):
        players.append(Player(browser.new_page(reduced_motion="reduce", **device), site))
        return players[-1]

    yield visit
    for player in players:
        player.page.context.close()
        assert player.errors == []


def test_a_whole_game_with_the_handicap(visit, site):
    you = visit()
    you.page.check("[name=handicap]")
    you.press("start")
    you.hears("Roll the die")

    you.press("roll")
    you.solve(you.by_mouse)
    you.hears("You scored")

    you.keys("Enter")
    you.solve(you.by_keyboard)
    assert you.scores() == [2, 0]

    you.press("roll")
    site.now += 10_000
    you.hears("The computer scores")
    assert you.page.locator(".piece.laid").count() == 4

    you.press("roll")
    you.press("give-up")
    you.hears("No point")
    you.press("roll")
    assert you.page.inner_text("#board-name") == "Board A4"
    you.keys(*"hhhh")
    assert you.scores() == [3, 1]

    you.page.reload()
    for points in (3, 4):
        you.press("roll")
        you.hears("extra task")
        you.press("roll")
        you.solve(you.by_mouse, die=0)
        you.hears("One down")
        assert you.scores() == [points, 1]
        you.solve(you.by_mouse, die=1)
    you.hears("You win, 5 to 1!")
    assert you.page.is_hidden("#roll")


def test_a_round_by_touch_on_a_phone_and_then_a_lost_game(visit, site):
    you = visit(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    you.page.select_option("[name=side]", "B")
    you.page.check("[name=handicap]")
    you.press("start")
    you.press("roll")
    assert you.page.evaluate("document.documentElement.scrollWidth") == 375
    you.solve(you.by_touch)
    assert you.scores() == [1, 0]
    for rolls in (1, 1, 1, 2, 2):
        for _ in range(rolls):
            you.press("roll")
        site.now += 10_000
        you.page.wait_for_selector("#hint", state="hidden")
    you.hears("The computer wins, 5 to 1!")


def test_a_hint_takes_back_a_tile_that_leads_nowhere(visit):
    you = visit()
    you.press("start")
    you.press("roll")
    you.cover()
    spots = ubongo.legal_spots(you.puzzle, [], you.puzzle.tiles[0])
    you.by_mouse(next(spot for spot in spots if not ubongo.can_finish(you.puzzle, [spot])))
    assert you.page.locator(".piece.laid").count() == 1
    you.press("hint")
    you.hears("That led nowhere")
    you.keys(*"hhh")
    assert you.scores() == [1, 0]


def test_the_server_is_the_referee(visit, site):
    api = visit().page.request
    game = f"{site.url}/games/{api.post(f'{site.url}/games', data={}).json()['key']}"
    assert api.post(f"{game}/claim", data={"laid": []}).status == 409
    name = api.post(f"{game}/roll").json()["puzzle"]["tiles"][0]["name"]
    for pose, cause in [({}, "is not used"), ({"turns": 0.5}, "whole number")]:
        refusal = api.post(f"{game}/claim", data={"laid": [{"tile": name, "pose": pose}]})
        assert refusal.status == 422
        assert cause in refusal.json()["detail"]
    assert api.get(game).json()["scores"] == [0, 0]
    assert api.get(f"{site.url}/games/none").status == 404


def test_the_example_uses_only_the_public_interface():
    source = SERVER.read_text(encoding="utf-8")
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    names = {name.name for node in imports if node.module == "ubongo" for name in node.names}
    assert names | set(re.findall(r"\bubongo\.(\w+)", source)) <= set(ubongo.__all__)
