import pytest
from browser import chromium
from hypothesis import HealthCheck, settings

import ubongo
from ubongo.exact.backends.bitboard import OPENING_STEPS, Handover

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_runtest_setup():
    """Every test runs `bitboard`'s kernels, unless it asks for `plain_opening`.

    Otherwise that would depend on how much plain Python the tests before it had used up. And
    no test's time limit goes to a compile or an import.
    """
    if not Handover.is_over:
        ubongo.warm_up()
        ubongo.warm_up("cpsat")


@pytest.fixture
def plain_opening(monkeypatch):
    """`bitboard` and `auto` begin in plain Python, and hand over, as they do in a new process."""
    monkeypatch.setattr(Handover, "steps_left", OPENING_STEPS)
    monkeypatch.setattr(Handover, "compiled", None)
    monkeypatch.setattr(Handover, "is_over", False)


@pytest.fixture(params=["algox", "bitboard", "opening", "cpsat"])
def backend(request):
    """The name of each built-in backend that needs no GPU. `bitboard` comes in both its forms."""
    if request.param == "opening":
        request.getfixturevalue("plain_opening")
        return "bitboard"
    return request.param


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder. Gives the status, the output and the errors."""
    from ubongo.cli import main

    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return (stop.value.code, *capsys.readouterr())

    return run


def pytest_collection_modifyitems(items):
    """Mark the tests that need a browser, and mark property tests as slow."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
        function = getattr(item, "obj", None)
        if getattr(function, "is_hypothesis_test", False):
            item.add_marker(pytest.mark.slow)
