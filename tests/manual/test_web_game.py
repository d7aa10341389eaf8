"""The example game, played through its page. The test moves the server's clock."""

import re
from itertools import combinations

import pytest
from web import DECK, NO_STORAGE, PHONE, racing, serving, visiting, win_rounds

import ubongo


@pytest.fixture(scope="module")
def site(browser):
    with serving() as site:
        yield site


@pytest.fixture
def visit(browser, site):
    with visiting(browser, site) as visit:
        yield visit


def coming(seat, puzzle):
    """The names of the tiles that are laid, and of the one that a hint would lay."""
    laid = [
        ubongo.from_data(ubongo.Pose, one["pose"]).place(DECK.tiles[one["tile"]])
        for one in seat.view()["laid"]
    ]
    return [one.tile for one in (*laid, ubongo.hint(puzzle, laid).place)]


def test_a_whole_game_with_the_handicap(visit, site):
    you = visit()
    you.page.check("[name=handicap]")
    you.press("start", "roll")
    assert re.search(r"costs \d+ s", you.page.inner_text("#hint"))
    you.solve(you.by_mouse)
    you.hears("You scored")

    you.keys("d")
    you.solve(you.by_keyboard)
    assert you.scores() == [2, 0]

    you.press("roll", "give-up")
    you.hears("No point")
    you.press("roll")
    assert you.page.inner_text("#board-name") == "Board A3"
    you.keys(*"hhhh")
    assert you.scores() == [3, 0]

    for points in (3, 4):
        you.press("roll")
        you.hears("extra task")
        you.press("roll")
        you.keys(*"hhhh")
        you.hears("One down")
        assert you.scores() == [points, 0]
        you.keys(*"hhhh")
    assert you.page.inner_text("#result") == "You win, 5 to 0!"
    assert you.page.is_disabled("#roll")


def test_two_people_play_a_game_by_a_link(visit, site):
    host = visit()
    host.page.keyboard.press("Escape")
    host.page.keyboard.press("Escape")
    host.page.select_option("[name=opponent]", "person")
    host.press("start")
    link = host.page.input_value("#invite")
    assert host.seat.key not in link
    key = host.seat.key
    host.page.goto("about:blank")
    host.page.goto(link)  # Only to check it.
    host.hears("Waiting for your friend to join")
    assert host.seat.key == key
    guest = visit(address=link[:-1], **PHONE)
    assert "damaged" in guest.page.inner_text("#why:not(:empty)")
    guest.page.goto("about:blank")
    guest.page.goto(f"{link}.")
    guest.page.tap("#join")
    host.page.goto("about:blank")
    guest.hears("away, and the race waits")
    host.page.goto(site.url)
    host.page.click("#seats a")
    host.hears("Roll the die")
    host.press("roll")
    guest.hears("Your friend is ready")
    assert "used already" in visit(address=link).page.inner_text("#why:not(:empty)")
    guest.press("roll")
    assert guest.page.is_disabled("#hint")

    host.press("give-up")
    guest.hears("offers to give up")
    guest.press("give-up")
    host.hears("No point")

    host.press("roll")
    guest.press("roll")
    host.finish(host.by_mouse)
    host.hears("in case it is a tie")
    guest.finish(guest.by_touch)
    for player in (host, guest):
        player.hears("A tie!")
        player.press("roll")

    guest.by_touch(guest.cover()[0])
    guest.page.goto("about:blank")
    host.hears("Your friend is away")
    site.now += 61
    host.hears("Your friend has gone")
    guest.page.goto(link)
    guest.sees_laid(1)
    guest.finish(guest.by_touch)
    guest.hears("in case it is a tie")
    site.now += 1
    guest.hears("You scored")
    host.hears("Your friend scores")
    assert (host.scores(), guest.scores()) == ([0, 1], [1, 0])

    win_rounds(4, guest.seat, host.seat)
    assert guest.page.inner_text("#result:visible") == "You win, 5 to 0!"
    assert host.page.inner_text("#result:visible") == "Your friend wins, 5 to 0!"
    assert guest.cut_off() == []
    banner, board = (host.page.locator(one).bounding_box() for one in ("#result", "#region"))
    assert banner["y"] + banner["height"] < board["y"]
    host.sees_laid(4)
    host.press("rematch")
    guest.hears("wants a rematch")
    guest.press("rematch")
    host.hears("Roll the die")
    assert host.scores() == guest.scores() == [0, 0]


def test_a_reload_keeps_the_tiles_and_the_computer_waits(visit, site):
    you = visit(racing(site))
    *most, last = you.cover()
    for placement in most:
        you.by_mouse(placement)
    places = [you.middle_of(placement.tile) for placement in most]
    you.page.reload()
    you.sees_laid(3)
    you.stop_polling()  # No poll is on its way, to overtake the pause.
    site.paused.clear()
    you.page.goto("about:blank")
    assert site.paused.wait(15)
    site.now += 10_000
    you.page.go_back()
    you.sees_laid(3)
    assert [you.middle_of(placement.tile) for placement in most] == places
    you.by_mouse(last)
    assert you.scores() == [1, 0]


def test_tiles_over_a_wrong_one_are_laid_when_it_goes(visit, site):
    you = visit(seat := racing(site))
    cover, puzzle = you.cover(), seat.puzzle()
    right, wrong = next(
        (right, spot)
        for right in cover
        for spot in ubongo.legal_spots(puzzle, [], right.tile)
        if spot.shape != right.shape and spot.shape.normalized() == right.shape.normalized()
    )
    for placement in (wrong, *(other for other in cover if other != right)):
        you.by_mouse(placement)
    you.hears("does not fit")
    you.page.reload()
    you.hears("does not fit")
    number = [tile.name for tile in puzzle.tiles].index(right.tile) + 1
    (top, left), (row, col) = right.shape.origin, wrong.shape.origin
    steps = {"Down": top - row, "Up": row - top, "Right": left - col, "Left": col - left}
    you.keys(str(number), *(f"Arrow{way}" for way, n in steps.items() for _ in range(n)))
    assert you.scores() == [1, 0]


def test_a_hint_takes_back_a_dead_end_and_the_computer_may_play_on(visit, site):
    seat = racing(site)
    puzzle = seat.puzzle()
    spots = ubongo.legal_spots(puzzle, [], puzzle.tiles[0])
    seat.do("layout", [next(spot for spot in spots if not ubongo.can_finish(puzzle, [spot]))])
    you = visit(seat)
    you.press("hint")
    you.hears("That led nowhere")
    while seat.view()["progress"] < 0.9:
        site.now += 1
    you.press("give-up")
    you.hears("plays on")

    held = []
    you.page.route("**/hint?*", lambda route: held.append(route), times=1)
    you.page.keyboard.press("h")
    while not held:
        you.page.wait_for_timeout(10)
    name = next(tile.name for tile in puzzle.tiles if tile.name not in coming(seat, puzzle))
    you.page.mouse.move(*you.on_screen(*you.middle_of(name)))
    you.page.mouse.down()
    you.page.mouse.move(*you.on_screen(2, 2))
    you.page.mouse.up()
    held[0].continue_()
    you.hears("This one goes here")
    assert you.page.locator(f".tray[data-tile={name}]").count() == 0
    you.keys(*"hh")
    assert you.scores() == [1, 0]


def test_a_second_or_late_press_does_nothing(visit, site):
    seat = site.start(handicap=True)
    win_rounds(3, seat)
    you = visit(seat)
    you.press("roll")
    for _ in range(2):  # The second half of a double click, however late it comes.
        you.page.mouse.down(click_count=2)
        you.page.mouse.up(click_count=2)
        you.settle()
    assert len(seat.view()["rolls"]) == 1

    place = you.page.locator("#roll").bounding_box()
    you.press("roll")
    assert you.page.locator("#roll").bounding_box() == place
    you.page.focus("#give-up")
    site.now += 10_000
    you.hears("The computer scores")
    you.keys("Enter", " ")
    assert seat.view()["last"] == "claim"
    you.keys("Tab", "Enter")
    assert seat.view()["last"] == "roll"


def test_a_round_by_touch_on_a_narrow_phone(visit, site):
    you = visit(**PHONE)
    assert you.cut_off() == []
    you.page.select_option("[name=side]", "B")
    you.press("start", "roll")
    assert you.cut_off() == []

    with you.page.expect_response("**/pause?*"):
        you.page.tap("#new")
    site.now += 10_000
    you.page.tap("#cancel")
    you.page.wait_for_selector("#setup", state="hidden")

    first, second, *_ = you.cover()
    before = you.drawn(first.tile)
    you.page.touchscreen.tap(*you.on_screen(*you.middle_of(first.tile)))
    assert you.page.get_attribute(".chosen", "data-tile") == first.tile
    assert you.drawn(first.tile) == before
    you.page.touchscreen.tap(*you.on_screen(*you.middle_of(second.tile)))
    you.by_touch(first)
    before = you.drawn(first.tile)
    you.press("flip")
    assert you.drawn(first.tile) == before
    assert "scaleX(-1)" in you.drawn(you.page.get_attribute(".chosen.tray", "data-tile"))[1]

    you.page.reload()
    you.sees_laid(1)
    you.finish(you.by_touch)
    assert you.scores() == [1, 0]
    win_rounds(4, you.seat)
    assert you.page.locator("#result:visible").bounding_box()["width"] > 150
    assert you.cut_off() == []
    you.page.set_viewport_size({"width": 568, "height": 320})
    assert you.cut_off() == []


def test_the_answer_outlasts_a_reload_and_tells_tiles_of_one_colour_apart(visit, site):
    seat = racing(site)
    while len({tile.color for tile in seat.puzzle().tiles}) > 2:
        seat.do("give-up")
        seat.do("roll")
    you, tiles = visit(seat), seat.puzzle().tiles
    site.now += 10_000
    you.hears("Here is how it goes")
    places = [you.middle_of(tile.name) for tile in tiles]
    you.page.reload()
    you.sees_laid(4)
    assert [you.middle_of(tile.name) for tile in tiles] == places
    assert you.page.inner_text("#board-name") == "Board A1"

    def lightness(tile):
        face = f"[data-tile={tile.name}] .face"
        fill = you.page.eval_on_selector(face, "node => getComputedStyle(node).fill")
        return sum(map(float, re.findall(r"[\d.]+", fill))) / 3

    gaps = [
        abs(lightness(a) - lightness(b)) for a, b in combinations(tiles, 2) if a.color == b.color
    ]
    assert 0.15 < min(gaps) < 1


@pytest.mark.parametrize("arrives", [False, True], ids=["request", "response"])
def test_a_lost_message_is_sent_again(visit, site, arrives):
    def lose(route):
        lost.append(route.request.url)
        if arrives:
            route.fetch()
        route.abort()

    host, lost = site.start(opponent="person"), []
    you = visit(address="about:blank")
    you.page.add_init_script(NO_STORAGE)
    for path in ("invites/", "snap", "layout", "claim"):
        you.page.route(re.compile(f"/{path}"), lose, times=1)
    you.page.goto(f"{site.url}/#join={host.view()['invite']}")
    you.page.click("#join")
    you.press("roll")
    host.do("roll")
    you.hears("Cover the board")
    you.by_mouse(you.cover()[0])
    you.until("document.getElementById('progress-0').value === 0.25")  # As the server has it.
    you.finish(you.by_mouse)
    you.hears("in case it is a tie")
    site.now += 1
    you.hears("You scored")
    assert (len(lost), you.scores()) == (4, [1, 0])


def test_two_tabs_keep_in_step_and_say_when_the_server_has_gone(visit, site):
    seat = site.start()
    you, again = visit(seat), visit(seat)
    you.page.route("**/roll?*", lambda route: route.abort(), times=1)
    you.press("roll")
    you.hears("Please try that again")
    you.press("roll")
    first, second, *_ = you.cover()
    you.by_mouse(first)
    again.sees_laid(1)
    again.by_mouse(second)
    you.sees_laid(2)

    you.page.context.set_offline(True)
    you.hears("The server does not answer")
    you.page.context.set_offline(False)
    you.hears("Cover the board")

    site.restart()
    assert "the server has restarted" in you.page.inner_text("#why:not(:empty)")
    you.press("start", "roll")
    you.hears("Cover the board")
