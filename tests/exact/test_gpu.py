"""The `cuda` backend with no GPU: on numba's simulator, with a mock driver, and compiled to PTX."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest
from processes import python
from samples import dominoes

import ubongo
from ubongo.exact.backends import registry


@pytest.mark.slow
def test_the_simulated_gpu_passes_its_checks():
    code = """
        import sys, ubongo
        assert "cuda" in ubongo.available_backends() and "numba.cuda" not in sys.modules
        from exact import on_a_simulated_gpu as checks
        print(len([check() for name, check in vars(checks).items() if name.startswith("check_")]))
    """
    assert python(code, Path(__file__).parents[1], NUMBA_ENABLE_CUDASIM=1) == "6"


@pytest.fixture
def machine(monkeypatch):
    """It seems to have a GPU and the extra, and has yet to try them."""
    monkeypatch.setenv("NUMBA_ENABLE_CUDASIM", "0")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    exists = os.path.exists
    has = {"nvidiactl": True, "nvcuda.dll": True, "libcuda.so": False}
    monkeypatch.setattr(os.path, "exists", lambda p: has.get(os.path.basename(p), exists(p)))
    monkeypatch.setattr(registry, "find_spec", lambda name: name == "numba_cuda" or find_spec(name))
    monkeypatch.setattr(registry, "_loaded", {})
    registry._why_no_driver.cache_clear()
    yield has
    registry._why_no_driver.cache_clear()
    assert "numba.cuda" not in sys.modules


def refusal():
    assert "cuda" not in ubongo.available_backends()
    with pytest.raises(ubongo.BackendError, match="'auto' runs everywhere") as caught:
        ubongo.count(dominoes(2, 2), backend="cuda")
    return str(caught.value)


def test_where_it_lacks_something_cuda_is_not_listed_and_says_what(machine, monkeypatch):
    with mock.patch.object(registry, "_DRIVER_SECONDS", 0):
        assert "does not answer" in refusal()
    monkeypatch.setattr(registry, "find_spec", lambda name: name != "numba_cuda" or None)
    assert "'cuda' extra" in refusal()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "hides every GPU" in refusal()
    machine.update({"nvidiactl": False, "nvcuda.dll": False})
    assert "no NVIDIA GPU" in refusal()


DRIVERS = {
    "from unittest.mock import MagicMock; cuda = MagicMock()": None,
    "raise OSError('at init:\\n\\nit is too old')": "(OSError: at init: it is too old)",
    "import os; os._exit(139)": "(its status was 139)",
}


@pytest.mark.parametrize(("source", "cause"), DRIVERS.items(), ids=["works", "fails", "crashes"])
def test_another_process_tries_the_driver_once(machine, monkeypatch, tmp_path, source, cause):
    """That process imports what this one would, and nothing from the current folder."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "numba.py").write_text(source)
    (tmp_path / "numba.py").write_text("raise KeyError")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.chdir(tmp_path)
    with mock.patch("subprocess.Popen", wraps=subprocess.Popen) as run:
        for _ in range(2):
            assert cause in refusal() if cause else "cuda" in ubongo.available_backends()
    assert run.call_count == 1


@pytest.mark.slow
@pytest.mark.skipif(
    not (find_spec("numba_cuda") or os.environ.get("UBONGO_REQUIRE_PTX")),
    reason="needs the 'cuda' extra",
)
def test_every_kernel_compiles_for_a_real_gpu():
    """For each width of the window and of the side word. A float would be a slip of the types."""
    code = """
        from itertools import zip_longest
        from unittest import mock
        from numba import cuda
        from ubongo.exact.orders import tables
        from ubongo.exact.strategies.gpu import device as gpu_device

        # numba asks the driver what to compile a device function for.
        device = mock.Mock(compute_capability=(7, 5))
        mock.patch("numba.cuda.dispatcher.get_current_device", return_value=device).start()
        for widths in zip_longest(tables.WINDOW_BYTES, tables.SIDE_BYTES, fillvalue=8):
            for types, source in zip(gpu_device.SIGNATURES, gpu_device.sources(*widths)):
                ptx, _ = cuda.compile_ptx(source, types, device=False, abi="numba", cc=(7, 5))
                print(source.__name__, ".entry" in ptx and ".f64" not in ptx)
    """
    lines = python(code, NUMBA_ENABLE_CUDASIM=0).splitlines()
    assert lines == ["grow True", "search True", "gather True"] * 5
