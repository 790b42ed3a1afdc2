"""Set-up for the other scripts, using nothing but the standard library."""

import hashlib
import os
import subprocess
import sys
import venv
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def prepare(folder: Path, *requirements: str) -> str:
    """Make a virtual environment with these pip arguments, unless it is there already. Returns its Python."""
    require_python()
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


def project(extras: str = "", *, lowest: bool = False) -> str:
    """The project's own environment: .venv or .venv-lowest, or the folder that RRCDATA_VENV names."""
    folder = os.environ.get("RRCDATA_VENV") or ROOT / (".venv-lowest" if lowest else ".venv")
    pins = lowest_versions() if lowest else []
    return prepare(Path(folder), "--editable", f"{ROOT}{extras}", *pins)


def lowest_versions() -> list[str]:
    """Each library that a user may install, pinned to the lowest version that pyproject.toml allows."""
    require_python()
    import tomllib  # an older Python has none, and must get as far as the message

    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    groups = declared["optional-dependencies"]
    extras = [group for name, group in groups.items() if name not in ("all", "docs", "test")]
    return sorted({requirement.replace(">=", "==") for requirement in chain(declared["dependencies"], *extras)})


def require_python() -> None:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036 (whatever python3 the user has runs this)
        sys.exit("rrcdata needs Python 3.11 or later.")


def run(*command: object, cwd: Path = ROOT) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=cwd):
        sys.exit(status)
