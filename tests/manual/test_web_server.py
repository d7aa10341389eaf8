"""The example game's referee, over HTTP. The test moves the server's clock."""

import ast
import json
import re
import sys

import pytest
from web import DECK, SERVER, Client, load_example, pieces, roll, serving, win_rounds

import ubongo
from ubongo import Pose


@pytest.fixture(scope="module")
def server():
    with serving() as site:
        yield site


@pytest.fixture
def site(server):
    server.restart()
    return server


@pytest.fixture
def racing(site):
    """Two people in their first race."""
    host, guest = site.duel()
    roll(host, guest)
    return host, guest


def seconds_needed(site, you):
    """By the computer, for a task that it has just begun."""
    site.now += 1
    return 1 / you.view()["progress"]


# Against the computer


def test_a_program_needs_no_tokens_and_no_waiting(site):
    you = site.start()
    assert you.refusal("claim", []) == "wrong-phase"
    view = you.do("roll")
    assert (view["moves"], view["last"], view["progress"], view["answer"]) == (1, "roll", 0, [])
    held = pieces(you.cover())[0]
    drop = {"laid": [], "held": held, "drift": [0.2, -0.2]}
    assert site.request("POST", f"/games/{you.key}/snap", drop) == (200, held)
    assert you.do("hint", []).keys() == {"remove", "place"}
    assert you.view()["progress"] == pytest.approx(0.15)
    view = you.finish()
    assert (view["scores"], view["last"], view["answer"]) == ([1, 0], "claim", [])
    you.do("roll")
    assert you.do("give-up")["last"] == "give_up"

    you.do("roll")
    puzzle = you.puzzle()
    site.now += 10_000
    view = you.view()
    answer = [
        ubongo.from_data(Pose, p["pose"]).place(DECK.tiles[p["tile"]]) for p in view["answer"]
    ]
    assert view["scores"] == [1, 1]
    assert ubongo.verify(puzzle, answer).ok


def test_the_server_is_the_referee(site):
    you = site.start()
    name = you.do("roll")["puzzle"]["tiles"][0]["name"]
    twice = [{"tile": name, "pose": {}}] * 2
    for move, laid, cause in [
        ("claim", [{"tile": name, "pose": {}}], "is not used"),
        ("claim", [{"tile": name, "pose": {"turns": 0.5}}], "whole number"),
        ("claim", [{"tile": "\ud800", "pose": {}}], ""),
        ("layout", twice, "do not fit"),
        ("layout", twice * 11, "malformed"),
    ]:
        status, answer = site.request("POST", f"/games/{you.key}/{move}", {"laid": laid})
        assert status == 422
        assert cause in answer["detail"]
    assert (you.view()["scores"], you.view()["laid"]) == ([0, 0], [])
    assert site.request("GET", "/games/none")[0] == 404


def test_hints_cost_what_was_announced_and_never_finish_the_computer(site):
    you = site.start()
    you.do("roll")
    needs, cover = seconds_needed(site, you), you.cover()
    site.now = needs - 11
    for count, cost in enumerate([1, 0, 0, 0]):
        before = you.view()
        you.do("hint", cover[:count])
        assert before["hint_cost"] == pytest.approx(cost, abs=1e-3)
        assert (you.view()["progress"] - before["progress"]) * needs == pytest.approx(
            cost, abs=1e-3
        )
        assert len(you.view()["laid"]) == count + 1
        site.now += 2
    assert you.finish()["scores"] == [1, 0]


@pytest.mark.parametrize(("level", "think", "gap"), [("Gentle", 45, 10), ("Relaxed", 20, 5)])
def test_a_beginner_who_takes_hints_wins(site, level, think, gap):
    page = (SERVER.parent / "page" / "index.html").read_text("utf-8")
    you = site.start(speed=float(re.search(rf'value="([\d.]+)"[^>]*>{level}', page)[1]))
    while you.view()["phase"] != "over":
        you.do("roll")
        cover = you.cover()
        for count in range(len(cover)):
            site.now += gap if count else think
            you.send("hint", cover[:count])
        you.send("claim", cover)
    assert you.view()["winner"] == 0
    assert you.do("rematch")["scores"] == [0, 0]


def test_the_computer_gives_up_only_so_much_work_on_a_board(site):
    you = site.start()
    for _ in range(2):
        for share, status in [(0.3, 200), (0.3, 409)]:
            you.do("roll")
            needs = seconds_needed(site, you)
            site.now += share * needs - 1
            assert you.send("give-up")[0] == status
        assert you.refusal("give-up") == "declined"
        you.finish()


def test_the_computer_waits_from_a_pause_to_the_next_request(site):
    you = site.start()
    you.do("roll")
    site.now += 3
    progress = you.do("pause")["progress"]
    site.now += 10_000
    assert you.view()["progress"] == pytest.approx(progress)
    site.now += 10_000
    assert you.view()["scores"] == [0, 1]


def test_the_computer_does_both_tasks_of_its_handicap(site):
    you = site.start(handicap=True)
    for points in range(5):
        roll(you)
        assert you.view()["tasks_left"] == [1, 2 if points >= 3 else 1]
        site.now += 10_000
    assert you.view()["winner"] == 1


def test_a_request_for_a_moment_that_has_passed_is_stale(site):
    you = site.start(handicap=True)
    win_rounds(3, you)
    moves = you.view()["moves"]
    you.do("roll", moves=moves)
    assert you.refusal("roll", moves=moves) == "stale"
    task, cover = you.do("roll")["task"], you.cover()
    you.do("claim", cover, task=task)
    for move in ("claim", "layout", "hint", "give-up"):
        assert you.refusal(move, cover, task=task) == "stale"
    assert (you.view()["scores"], you.view()["progress"]) == ([3, 0], 0)


# Two people


@pytest.mark.parametrize("guest", ["", "?guest=first"])
def test_an_invitation_lets_one_guest_in(site, guest):
    host = site.start(opponent="person")
    invite = host.view()["invite"]
    assert site.request("GET", f"/games/{invite}")[0] == 404
    assert site.request("POST", f"/invites/{host.key}")[0] == 404
    _, joined = site.request("POST", f"/invites/{invite}{guest}")
    assert Client(site, joined["key"]).view()["player"] == 1
    assert host.view()["invite"] is None
    for other in ("", "?guest=", "?guest=second"):
        assert site.request("POST", f"/invites/{invite}{other}")[1]["reason"] == "taken"
    if guest:
        assert site.request("POST", f"/invites/{invite}{guest}") == (200, joined)


def test_a_player_can_neither_act_for_the_other_nor_see_their_tiles(site, racing):
    host, guest = racing
    host.do("layout", host.cover()[:2])
    assert (guest.view()["laid"], guest.view()["progress"]) == ([], 0.5)
    assert host.key not in json.dumps(guest.view())
    assert guest.key not in json.dumps(host.view())
    body = {"laid": pieces(guest.cover()), "player": 0}
    site.request("POST", f"/games/{guest.key}/claim?player=0", body)
    site.now += 1
    assert host.view()["scores"] == [0, 1]


def test_the_die_is_rolled_when_both_are_ready(site):
    host, guest = site.duel()
    assert [host.do("roll")["rolls"] for _ in range(2)] == [[], []]
    view = guest.do("roll")
    assert (view["phase"], view["agreed"]) == ("race", [False, False])
    assert host.refusal("roll") == "wrong-phase"
    assert guest.do("give-up")["phase"] == "race"


@pytest.mark.parametrize("first", [0, 1])
def test_claims_within_a_second_tie(site, racing, first):
    assert racing[first].finish()["claimed"]
    site.now += 0.99
    view = racing[1 - first].finish()
    assert (view["scores"], view["board"], view["last_round"]["kind"]) == ([0, 0], "A1", "tie")
    site.now += 10
    assert racing[first].view()["moves"] == 2


def test_a_repeated_claim_counts_once_and_from_the_first_time(site, racing):
    host, guest = racing
    task, cover = host.view()["task"], host.cover()
    host.do("claim", cover, task=task)
    site.now += 0.75
    assert host.do("claim", cover, task=task)["phase"] == "race"
    site.now += 0.25
    assert guest.refusal("claim", cover, task=task) == "stale"
    roll(host, guest)
    assert host.refusal("claim", cover, task=task) == "stale"
    assert host.view()["scores"] == [1, 0]


def test_nothing_but_a_cover_undoes_a_claim_that_waits(site, racing):
    host, guest = racing
    host.do("give-up")
    host.finish()
    assert guest.refusal("give-up") == "claimed"
    assert guest.refusal("hint", []) == "no-hints"
    assert guest.refusal("claim", guest.cover()[:3]) == "not-a-cover"
    assert host.refusal("layout", []) == "claimed"
    site.now += 1
    assert guest.view()["scores"] == [1, 0]


@pytest.mark.parametrize(("tasks", "scores"), [(0, [3, 1]), (1, [3, 1]), (2, [3, 0])])
def test_a_leader_needs_both_tasks_to_tie(site, tasks, scores):
    host, guest = site.duel(handicap=True)
    win_rounds(3, host, guest)
    roll(host, guest)
    guest.finish()
    for _ in range(tasks):
        site.now += 0.25
        host.finish()
    site.now += 1
    view = host.view()
    assert (view["phase"], view["scores"], bool(view["answer"])) == ("roll", scores, tasks < 2)


def test_giving_up_takes_both_and_an_offer_can_be_withdrawn(racing):
    host, guest = racing
    assert [host.do("give-up")["phase"] for _ in range(2)] == ["race", "race"]
    host.do("give-up", agree=False)
    assert guest.do("give-up")["agreed"] == [False, True]
    view = host.do("give-up")
    assert (view["last"], view["board"], view["agreed"]) == ("give_up", "A1", [False, False])


def test_a_person_cannot_stop_the_clock_and_is_seen_to_be_away(site, racing):
    host, guest = racing
    assert not host.view()["away"]
    site.now += 6
    assert host.view()["away"]
    guest.finish()
    assert not host.view()["away"]
    guest.do("pause")
    site.now += 1
    assert (host.view()["away"], host.view()["scores"]) == (True, [0, 1])


def test_nobody_takes_a_seat_by_looking_or_has_both(site):
    key = site.request("POST", "/games?guest=host", {"opponent": "person"})[1]["key"]
    link = f"/invites/{Client(site, key).view()['invite']}"
    assert site.request("GET", f"{link}?guest=other")[1]["key"] is None
    assert site.request("POST", f"{link}?guest=host")[1]["key"] == key
    other = site.request("POST", f"{link}?guest=friend")[1]["key"]
    assert Client(site, other).view()["player"] == 1
    assert site.request("GET", f"{link}?guest=other")[1]["reason"] == "taken"
    for guest, keys in [("host", [key]), ("friend", [other]), ("other", []), ("", [])]:
        seats = site.request("GET", f"/seats?guest={guest}")[1]["seats"]
        assert [seat["key"] for seat in seats] == keys
    assert site.request("GET", f"{link}?guest=host")[1]["key"] == key


def test_a_damaged_link_is_told_from_a_game_that_is_gone(site):
    host = site.start(opponent="person")
    links = {"games": host.key, "invites": host.view()["invite"]}
    site.restart()
    for kind, link in links.items():
        tried = [link, link[1:], link[:-1], link[:9] + "~" + link[10:], "%C3%A9"]
        answers = [site.request("GET", f"/{kind}/{one}") for one in tried]
        assert {status for status, _ in answers} == {404}
        assert [answer["reason"] for _, answer in answers] == ["no-game", *["damaged"] * 4]


@pytest.mark.parametrize("how", ["pause", "leave", "silence"])
def test_no_race_starts_without_a_player(site, how):
    host, guest = site.duel()
    host.do("roll")
    if how == "silence":
        site.now += 6
    else:
        host.do(how)
    assert guest.do("roll")["phase"] == host.view()["phase"] == "roll"
    assert host.do("roll")["phase"] == "race"


@pytest.mark.parametrize("who", [0, 1])
@pytest.mark.parametrize(
    ("last_words", "seconds", "gone"),
    [
        (["leave", "pause"], 5, True),
        (["pause", "leave"], 5, True),
        ([], 60, True),
        (["pause"], 60, False),
    ],
)
def test_only_a_seat_whose_player_stays_away_can_be_offered_again(
    site, racing, who, last_words, seconds, gone
):
    goes, stays = racing[who], racing[1 - who]
    goes.do("layout", goes.cover()[:2])
    for word in last_words:
        goes.do(word)
    site.now += seconds
    assert (stays.view()["gone"], stays.refusal("invite")) == (False, "not-gone")
    site.now += 1
    assert (stays.view()["gone"], stays.view()["replaceable"]) == (gone, True)
    link = f"/invites/{stays.do('invite')['invite']}"
    view = Client(site, site.request("POST", link)[1]["key"]).view()
    assert (view["player"], len(view["laid"])) == (who, 2)
    assert (stays.view()["gone"], stays.view()["invite"]) == (False, None)


def test_every_way_back_to_a_seat_that_was_given_away_is_closed(site):
    host = site.start(opponent="person")
    first_link = f"/invites/{host.view()['invite']}"
    first = Client(site, site.request("POST", f"{first_link}?guest=first")[1]["key"])
    roll(host, first)
    first.do("give-up")
    first.do("leave")
    site.now += 6
    second_link = f"/invites/{host.do('invite')['invite']}"

    def assert_shut_out():
        moves = ["roll", "pause", "leave", "invite", "give-up", "rematch"]
        ways = [("POST", f"/games/{first.key}/{move}") for move in moves]
        ways.append(("GET", f"/games/{first.key}"))
        for path in (first_link, f"/seats/{first.key}"):
            ways += [("GET", path), ("POST", path)]
        for method, path in ways:
            status, answer = site.request(method, f"{path}?guest=first")
            assert (status, answer["reason"]) == (404, "replaced")
        assert site.request("GET", "/seats?guest=first")[1]["seats"] == []
        assert site.request("POST", f"{first_link}?guest=other")[1]["reason"] == "taken"

    assert_shut_out()
    second = Client(site, site.request("POST", f"{second_link}?guest=second")[1]["key"])
    assert_shut_out()
    assert site.request("POST", f"{second_link}?guest=first")[1]["reason"] == "replaced"
    assert (second.view()["player"], second.view()["agreed"]) == (1, [False, False])


def test_an_invitation_taken_back_stays_dead_and_lets_the_player_return(site, racing):
    host, guest = racing
    site.now += 61
    link = f"/invites/{host.do('invite')['invite']}"
    assert host.do("invite", open=False)["invite"] is None
    assert guest.view()["player"] == 1
    site.now += 61
    host.do("invite")
    assert site.request("POST", link)[1]["reason"] == "taken"


@pytest.mark.parametrize("last_word", ["pause", "leave", None])
def test_a_newcomer_waits_for_the_host_before_anyone_has_gone(site, last_word):
    host = site.start(opponent="person")
    link = f"/invites/{host.view()['invite']}"
    if last_word:
        host.do(last_word)
    site.now += 3600
    guest = Client(site, site.request("POST", link)[1]["key"])
    assert (guest.view()["away"], guest.view()["gone"]) == (True, False)
    assert guest.refusal("invite") == "not-gone"


def test_a_player_has_not_gone_while_any_tab_of_theirs_is_hidden(site, racing):
    host, guest = racing
    host.do("pause", tab="first")
    host.do("leave", tab="second")
    site.now += 3600
    assert not guest.view()["gone"]
    host.do("leave", tab="first")
    site.now += 6
    assert guest.view()["gone"]


def test_a_rematch_takes_both_and_keeps_the_settings(site):
    host, guest = site.duel(side="B", handicap=True)
    assert host.refusal("rematch") == "wrong-phase"
    win_rounds(5, guest, host)
    assert [host.do("rematch")["phase"] for _ in range(2)] == ["over", "over"]
    assert guest.do("rematch")["phase"] == "roll"
    view = host.view()
    assert (view["board"], view["handicap"], view["scores"]) == ("B1", True, [0, 0])
    assert (view["wins"], view["agreed"]) == ([0, 1], [False, False])
    assert view["answer"] == view["laid"] == []


# Limits


def test_new_matches_push_out_idle_ones_and_not_one_in_play(site, racing):
    idle = site.start()
    for _ in range(site.example["MOST_MATCHES"] - 1):
        site.now += 1
        site.start()
    assert site.request("GET", f"/games/{idle.key}")[0] == 404
    assert racing[1].view()["phase"] == "race"
    site.now += 3600
    for _ in range(site.example["MOST_MATCHES"]):
        site.start()
    assert [site.request("GET", f"/games/{one.key}")[0] for one in racing] == [404, 404]


def test_a_server_full_of_games_in_play_refuses_another(site):
    hosts = [site.start(opponent="person") for _ in range(site.example["MOST_MATCHES"])]
    assert site.request("POST", "/games", {})[1]["reason"] == "full"
    assert hosts[0].view()["invite"]


@pytest.mark.parametrize(
    ("header", "start"),
    [(("Content-Length", "21000000"), b""), (("Transfer-Encoding", "chunked"), b"1406f40\r\n")],
)
def test_a_large_body_is_refused_before_it_has_all_been_sent(site, header, start):
    with site.connect() as connection:
        connection.putrequest("POST", "/games")
        connection.putheader("Content-Type", "application/json")
        connection.putheader(*header)
        connection.endheaders(start + b" " * 70_000)
        assert connection.getresponse().status == 413


@pytest.mark.parametrize(
    ("option", "bound", "statuses"),
    [
        ([], "127.0.0.1", [200, 400, 400]),
        (["--host", "Games.test"], "Games.test", [200, 200, 400]),
        (["--host", "0.0.0.0"], "0.0.0.0", [200, 200, 200]),
    ],
)
def test_the_host_is_loopback_unless_told_otherwise(site, monkeypatch, option, bound, statuses):
    def run(app, host, port, **_):
        site.app = app
        assert (host, port) == (bound, 8123)

    monkeypatch.setattr("uvicorn.run", run)
    monkeypatch.setattr(sys, "argv", ["server.py", "--port", "8123", *option])
    load_example()["main"]()
    names = ["localhost", "games.test:8123", "other.test"]
    assert [site.request("GET", "/", Host=name)[0] for name in names] == statuses


@pytest.mark.parametrize("host", ["::1", "127.0.0.1:8000", "http://localhost/"])
def test_a_host_that_cannot_be_served_is_refused(monkeypatch, capsys, host):
    monkeypatch.setattr(sys, "argv", ["server.py", "--host", host])
    with pytest.raises(SystemExit):
        load_example()["main"]()
    assert "a bare name or IPv4 address" in capsys.readouterr().err


@pytest.mark.parametrize("path", sorted(SERVER.parent.glob("*.py")), ids=lambda path: path.name)
def test_the_example_uses_only_the_public_interface(path):
    source = path.read_text(encoding="utf-8")
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    names = {name.name for node in imports if node.module == "ubongo" for name in node.names}
    assert names | set(re.findall(r"\bubongo\.(\w+)", source)) <= set(ubongo.__all__)
