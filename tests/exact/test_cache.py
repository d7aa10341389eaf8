"""An edit compiles again just the kernels that it affects."""

import importlib
import sys
import textwrap

import pytest
from processes import python

from ubongo.exact.jit import compiler
from ubongo.exact.jit.compiler import _types_of
from ubongo.exact.jit.frozen import digest_of

SOURCES = {
    "far.py": """
        import numpy as np
        STEP = 1
        UNUSED = 2
        SCALE = 3
        SHIFT = 4
        TABLE = np.arange(2000)
    """,
    "helpers.py": """
        from numba.extending import overload
        import far
        from ubongo.exact.jit.bits import unary
        from ubongo.exact.jit.compiler import inlined, shared

        shift = unary(lambda code, x: code.shl(x, x.type(far.SHIFT)))

        def scaled(x):
            raise NotImplementedError

        @overload(scaled)
        def _scaled(x):
            return lambda x: x * far.SCALE

        @inlined
        def outer(x, more=5):
            "What it does."
            return shift(scaled(x)) + more + far.TABLE[1000]
    """,
    "one/kernel.py": """
        from __future__ import annotations
        from typing import NamedTuple
        from far import STEP
        from helpers import outer
        from ubongo.exact.jit.compiler import Kernel

        class Pair(NamedTuple):
            left: int
            right: int

        @Kernel
        def step(x: int) -> int:
            return x + STEP

        @Kernel
        def deep(pair: Pair) -> int:
            return outer(pair.left)
    """,
    "two/kernel.py": """
        from __future__ import annotations
        from ubongo.exact.jit.compiler import Kernel

        @Kernel
        def step(x: int) -> int:
            return x - 1
    """,
}

RUN = """
    import logging, one.kernel, two.kernel, ubongo
    from ubongo.exact.jit import compiler
    compiler._kernels.clear()  # So each is compiled only when it is asked for.
    logging.disable()
    pair = one.kernel.Pair(1, 2)
    for kernel, argument in [(one.kernel.step, 10), (one.kernel.deep, pair), (two.kernel.step, 10)]:
        stages = []
        compiled = kernel.load(ubongo.Control(progress=stages.append))
        assert not kernel._dispatcher.stats.cache_misses  # Any compile was a child's.
        print(compiled(argument), "compiled" if stages else "cached")
"""


def write(folder, old="", new=""):
    assert any(old in textwrap.dedent(source) for source in SOURCES.values())
    for name, source in SOURCES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(textwrap.dedent(source).replace(old, new))


@pytest.mark.slow
def test_a_constant_from_another_module_is_never_stale(tmp_path):
    def run(**settings):
        cache = {"NUMBA_CACHE_DIR": tmp_path / "cache", "PYTHONDONTWRITEBYTECODE": 1}
        return python(RUN, tmp_path, **cache, **settings).splitlines()

    write(tmp_path)
    assert run() == ["11 compiled", "1053 compiled", "9 compiled"]
    write(tmp_path, "STEP = 1", "STEP = 7")
    with open(tmp_path / "two" / "kernel.py", "a") as source:
        source.write("# A comment changes nothing.\n")
    assert run() == ["17 compiled", "1053 cached", "9 cached"]
    assert len(list(tmp_path.rglob("*.nbc"))) == 3
    assert run(NUMBA_BOUNDSCHECK=1) == ["17 compiled", "1053 compiled", "9 compiled"]


@pytest.mark.parametrize(
    ("old", "new", "affected"),
    [
        ("STEP = 1", "STEP = 1.0", {"step"}),
        ("x + STEP", "x - STEP", {"step"}),
        ("SCALE = 3", "SCALE = 4", {"deep"}),
        ("x * far.SCALE", "x + far.SCALE", {"deep"}),
        ("SHIFT = 4", "SHIFT = 5", {"deep"}),
        ("code.shl", "code.lshr", {"deep"}),
        ("np.arange(2000)", "np.where(np.arange(2000) == 1000, 0, np.arange(2000))", {"deep"}),
        ("more=5", "more=6", {"deep"}),
        ("@inlined", "@shared", {"deep"}),
        ("left: int\n    right: int", "right: int\n    left: int", {"deep"}),
        ("right: int", "right: Ints", {"deep"}),
        ("UNUSED = 2", "UNUSED = 3", set()),
        ("What it does.", "Other words.", set()),
        ("@Kernel", "\n\n# A comment.\n@Kernel", set()),
    ],
)
def test_a_digest_covers_just_what_is_compiled_in(tmp_path, monkeypatch, old, new, affected):
    def digests():
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(tmp_path)
            module = importlib.import_module("one.kernel")
        functions = [module.step._function, module.deep._function]
        found = {
            function.__name__: digest_of(function, _types_of(function)) for function in functions
        }
        for name in ("far", "helpers", "one", "one.kernel"):
            del sys.modules[name]
        return found

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(compiler, "_kernels", [])
    write(tmp_path)
    before = digests()
    write(tmp_path, old, new)
    assert {name for name, digest in digests().items() if digest != before[name]} == affected


@pytest.mark.slow
def test_every_kernel_has_the_same_digest_in_every_process():
    code = """
        import ubongo.exact.backends.compiled
        from ubongo.exact.jit import compiler, frozen
        for kernel in compiler._kernels:
            print(frozen.digest_of(kernel._function, compiler._types_of(kernel._function)))
    """
    digests = python(code, PYTHONHASHSEED=1).split()
    assert len(set(digests)) == len(digests) > 20
    assert python(code, PYTHONHASHSEED=2).split() == digests
