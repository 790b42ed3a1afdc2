"""Set-up for the other scripts, using nothing but the standard library."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def prepare(folder: Path, *requirements: str) -> str:
    """Make a virtual environment with these pip arguments, unless it is there already. Returns its Python."""
    if sys.version_info[:2] < (3, 11):  # noqa: UP036 (whatever python3 the user has runs this)
        sys.exit("rrcdata needs Python 3.11 or later.")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + " ".join(requirements).encode()).hexdigest()
    stamp = folder / f"installed-{wanted[:16]}"
    if not stamp.exists():
        print(f"Installing into {folder} (once) ...", flush=True)
        if not python.exists():
            venv.create(folder, with_pip=True)
        run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements)
        stamp.touch()
    return str(python)


def project(extras: str = "") -> str:
    """The project's own environment: .venv, or the folder that RRCDATA_VENV names."""
    return prepare(Path(os.environ.get("RRCDATA_VENV") or ROOT / ".venv"), "--editable", f"{ROOT}{extras}")


def run(*command: object, cwd: Path = ROOT) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=cwd):
        sys.exit(status)
