"""The example game's page away from the usual path: links, absences, reloads and small screens."""

import pytest
from browser import INSECURE_HOST
from web import (
    NO_STORAGE,
    PHONE,
    racing,
    roll,
    serving,
    serving_by_command,
    visiting,
    win_rounds,
)

SCREENS = [(280, 650), (320, 480), (360, 640), (568, 320), (667, 375), (844, 390), (1024, 500)]


@pytest.fixture(scope="module")
def site(browser):
    with serving() as site:
        yield site


@pytest.fixture
def visit(browser, site):
    site.restart(host=INSECURE_HOST)
    with visiting(browser, site) as visit:
        yield visit


def joining(visit, link):
    guest = visit(address=link)
    guest.page.click("#join")
    guest.hears("points win")
    return guest


def paste(player):
    player.page.evaluate("document.body.append(document.createElement('textarea'))")
    player.page.focus("textarea")
    player.page.keyboard.press("ControlOrMeta+v")
    return player.page.input_value("textarea")


# Links


def test_two_browsers_play_on_the_address_given_to_host(visit):
    with serving_by_command("127.0.0.2") as url:
        host = visit(address=url)
        link = host.invite()
        assert link.startswith("http://127.0.0.2:")
        assert "only on this computer" in host.page.inner_text("#invitation")
        host.press("copy")
        assert host.page.inner_text("#copied") == "Copied."
        guest = joining(visit, paste(host))
        for button in ("roll", "give-up"):
            host.press(button)
            guest.press(button)
        host.hears("No point")


def test_copy_needs_no_secure_context_and_says_when_it_fails(visit, site):
    host = visit(address=f"http://{INSECURE_HOST}:{site.port}/")
    assert host.page.evaluate("[isSecureContext, 'clipboard' in navigator]") == [False, False]
    link = host.invite()
    assert "Send your friend this link" in host.page.inner_text("#invitation")
    host.press("copy")
    assert (host.page.inner_text("#copied"), paste(host)) == ("Copied.", link)
    host.page.evaluate("() => { document.execCommand = () => false }")
    host.press("copy")
    assert "copy it by hand" in host.page.inner_text("#copied")


def test_a_link_that_is_cut_short_or_mangled_is_called_damaged(visit, site):
    invite = site.start(opponent="person").view()["invite"]
    you = visit()
    cut = ["j", "join", "join=", f"join={invite[:1]}", f"join={invite[:-1]}"]
    mangled = ["join=...", "join=%", "/", "é", f"join={invite.swapcase()}", "x" * 70_000]
    for ending in cut + mangled:
        you.open(f"{site.url}/#{ending}")
        you.is_told("damaged")
    you.press("start", "roll")
    you.hears("Cover the board")
    you.open(f"{site.url}/%23join={invite}")
    assert "damaged" in you.page.inner_text("body")


def test_a_link_works_with_what_mail_and_chat_add_to_it(visit, site):
    invite = site.start(opponent="person").view()["invite"]
    you = visit()
    added = [f"join={invite}{extra}" for extra in (">", '").', "?from=chat", "&id=1", "/", "%20")]
    for ending in [*added, f"join%3D{invite}", f"join={invite[:9]} {invite[9:]}"]:
        you.open(f"{site.url}/#{ending}")
        you.until("welcome.open")


def test_a_seats_address_plays_in_another_browser_only_when_asked_to(visit):
    host = visit()
    host.invite()
    guest = joining(visit, host.page.url)  # The host has sent the wrong link.
    assert guest.seat.view()["player"] == 1
    guest.open(host.page.url)
    guest.hears("points win")
    assert guest.seat.view()["player"] == 1

    other = visit(address=host.page.url)
    other.until("occupied.open")
    other.page.keyboard.press("Escape")
    other.press("mine")
    other.page.reload()
    other.hears("points win")
    assert other.seat.key == host.seat.key


def test_a_browser_with_no_storage_keeps_its_seat_through_a_reload(visit, site):
    you = visit(address="about:blank")
    you.page.add_init_script(NO_STORAGE)
    you.open(site.url)
    you.press("start", "roll")
    you.page.reload()
    you.hears("Cover the board")


# Absences


def test_a_guest_whose_seat_was_given_away_is_told_so(visit, site):
    host = visit()
    link = host.invite()
    first = joining(visit, link)
    address = first.page.url
    first.stop_polling()
    first.set_hidden(True)
    site.now += 61
    host.press("invite-again")
    second = joining(visit, host.page.input_value("#invite"))

    first.set_hidden(False)
    first.is_told("no longer yours")
    for old in (address, link):
        first.open(old)
        first.is_told("no longer yours")
        first.settle()
        assert first.page.locator("#seats a").count() == 0
    host.press("roll")
    second.hears("Your friend is ready")


def test_a_hidden_tab_whose_timers_have_stopped_is_away_and_never_gone(visit, site):
    host = visit()
    link = host.invite()
    host.stop_polling()
    host.set_hidden(True)
    checking = visit(address=link, beside=host)
    checking.hears("Waiting for your friend to join")
    checking.page.goto("about:blank")
    site.now += 3600
    guest = joining(visit, link)
    guest.hears("Your friend is away")
    assert guest.page.is_disabled("#invite-again")
    site.now += 3600
    guest.until("!document.getElementById('invite-again').disabled")
    guest.hears("Your friend is away")

    guest.stop_polling()
    guest.set_hidden(True)
    site.now += 3600
    host.set_hidden(False)
    host.hears("Your friend is away")


def test_the_computer_waits_for_a_hidden_tab_and_the_last_move_counts(visit, site):
    you = visit(racing(site))
    you.stop_polling()
    you.set_hidden(True)
    site.now += 10_000
    you.set_hidden(False)
    you.hears("Cover the board")

    *most, last = you.cover()
    for placement in most:
        you.by_mouse(placement)
    hide = "Object.defineProperty(document, 'hidden', { value: true })"
    you.page.evaluate(f"""addEventListener("pointerup", () => {{
        if (document.querySelector(".dragged")) {hide};
    }}, {{ capture: true }})""")
    you.by_mouse(last)
    assert you.seat.view()["scores"] == [1, 0]


@pytest.mark.parametrize("absence", ["is away", "has gone", "to join"])
def test_a_point_is_announced_whatever_has_become_of_the_friend(visit, site, absence):
    host, guest = site.duel()
    roll(host, guest)
    you = visit(host)
    site.now += 6 if absence == "is away" else 61
    if absence == "to join":
        host.do("invite")
    host.finish()
    you.hears("in case it is a tie")
    site.now += 1
    you.hears("You scored")
    you.hears(absence)


# Tiles


def painted(player):
    """List the tiles' names from the bottom up."""
    script = "nodes => nodes.map(node => node.dataset.tile)"
    return player.page.eval_on_selector_all(".piece", script)


def test_loose_tiles_stay_on_top_and_in_their_order(visit, site):
    seat = racing(site)
    *laid, upper, lower = sorted(seat.cover(), key=lambda one: one.tile, reverse=True)
    seat.do("layout", laid)
    you = visit(seat)
    for placement in (lower, upper):
        start = you.on_screen(*you.middle_of(placement.tile))
        you.drag(start, you.on_screen(*you.middle_of(laid[0].tile)))
    on_top = [lower.tile, upper.tile]
    assert painted(you)[2:] == on_top
    assert you.page.locator(".loose").count() == 2
    you.page.reload()
    you.hears("does not fit")
    assert painted(you)[2:] == on_top

    names = [tile.name for tile in seat.puzzle().tiles]
    for placement in laid:
        you.keys(str(names.index(placement.tile) + 1))
        assert you.page.get_attribute(".chosen:focus", "data-tile") == placement.tile
        assert painted(you)[2:] == on_top


def orientations(player):
    script = """nodes => Object.fromEntries(nodes.map(node => {
        const { a, b, c, d } = new DOMMatrix(node.firstChild.style.transform);
        return [node.dataset.tile, [a, b, c, d].map(value => Math.round(value) + 0)];
    }))"""
    return player.page.eval_on_selector_all(".piece.tray", script)


def test_turns_and_flips_in_the_tray_outlast_a_reload_and_reach_another_tab(visit, site):
    seat = racing(site, side="B")
    you = visit(seat)
    dealt = orientations(you)
    you.keys(*"1r2f3rf4frrr")
    turned = orientations(you)
    assert sum(turned[name] != dealt[name] for name in dealt) == 4
    you.page.reload()
    you.hears("Cover the board")
    assert orientations(you) == turned

    again = visit(seat)
    you.page.route("**/layout?*", lambda route: route.abort())
    you.keys(*"5r")  # This move is sent only as the page closes.
    turned = orientations(you)
    you.page.goto("about:blank")
    again.until("!document.querySelector('.body[style*=\"X(1) rotate(0deg)\"]')")
    assert orientations(again) == turned

    again.press("give-up", "roll")
    assert set(map(tuple, orientations(again).values())) == {(1, 0, 0, 1)}


# Small screens


def on_each_screen(player):
    for width, height in SCREENS:
        player.page.set_viewport_size({"width": width, "height": height})
        yield width, height


def test_two_dice_and_a_long_name_fit_on_small_screens(visit, site):
    host, guest = site.duel(handicap=True)
    win_rounds(3, guest, host)
    roll(host, guest)
    guest.do("pause")
    you = visit(host, **PHONE)
    assert you.page.locator(".die").count() == 2
    assert you.page.inner_text("#rival") == "Friend (away)"
    for screen in on_each_screen(you):
        assert you.cut_off() == [], screen
    site.now += 61
    you.press("invite-again")
    for screen in on_each_screen(you):
        assert you.cut_off() == [], screen


def test_the_set_up_dialogs_buttons_cover_nothing(visit, site):
    you = visit(**PHONE)
    you.press("start")
    key = you.seat.key
    you.open(f"{site.url}/#join=")  # The dialog is at its longest with a reason and a game.
    you.page.wait_for_selector(f"#seats a[href='#{key}']")
    for screen in on_each_screen(you):
        rows = you.page.locator("#setup section").bounding_box()
        buttons = you.page.locator("#setup .buttons").bounding_box()
        assert rows["y"] + rows["height"] <= buttons["y"], screen
        assert you.cut_off() == [], screen
        if screen == (844, 390):
            last_row = you.page.locator("[name=handicap]").bounding_box()
            assert last_row["y"] + last_row["height"] <= rows["y"] + rows["height"]
