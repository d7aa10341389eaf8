"""Build a static site with Pyodide, the wheel and the manual's page. It needs npm and pip.

    python tests/support/pyodide_site.py FOLDER

npm has Pyodide without its packages. So the three that are needed come from pip, and take the
places of Pyodide's own in its lock file. pip's numpy for Pyodide may be a pre-release.
"""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PYODIDE = "pyodide@314.0.8"
PACKAGES = ["micropip", "numpy", "tomli-w"]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--no-deps", "--quiet"], check=True)


def build(site):
    npm = ["npm", "install", "--silent", "--no-save", "--prefix", site, PYODIDE]
    subprocess.run(npm, check=True)
    home = shutil.copytree(site / "node_modules" / "pyodide", site / "pyodide")
    lock = json.loads((home / "pyodide-lock.json").read_text())
    platform = f"pyemscripten_{lock['info']['abi_version']}_wasm32"
    target = ["--platform", platform, "--python-version", lock["info"]["python"]]
    pip("download", "--pre", *target, "--dest", home, *PACKAGES)
    for name in PACKAGES:
        (wheel,) = home.glob(f"{name.replace('-', '_')}-*.whl")
        digest, version = hashlib.sha256(wheel.read_bytes()).hexdigest(), wheel.name.split("-")[1]
        lock["packages"][name] |= {"file_name": wheel.name, "sha256": digest, "version": version}
    (home / "pyodide-lock.json").write_text(json.dumps(lock))
    pip("wheel", "--wheel-dir", site, ROOT)
    shutil.copy(ROOT / "docs" / "examples" / "in_browser.html", site / "index.html")
    shutil.copy(Path(__file__).with_name("run_pyodide.mjs"), site)


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve())
