"""Whether there is a GPU to use, found out without starting its driver."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from pathlib import Path


def is_simulated() -> bool:
    return os.environ.get("NUMBA_ENABLE_CUDASIM", "0") not in ("", "0")


def why_not() -> str | None:
    """What is missing, if anything."""
    if is_simulated():
        return None
    windows = Path(os.environ.get("SYSTEMROOT", ""), "System32", "nvcuda.dll")
    signs = (
        [windows] if sys.platform == "win32" else ["/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so"]
    )
    if not any(map(os.path.exists, signs)):
        return "there is no NVIDIA GPU here, or no driver for one"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every GPU"
    return None if find_spec("numba_cuda") else "it needs ubongo's 'cuda' extra"
