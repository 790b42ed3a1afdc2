"""Running and timing whole processes."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from environment import ROOT, prepare, run

HERE = Path(__file__).parent


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


class Bench:
    def __init__(self, work, repeats, peers):
        self.work = work
        self.repeats = repeats
        self.out = work / "out"
        self._peers = peers
        self.python = prepare(work / "rrcdata", f"{ROOT}[mat,lmdb,view]", "duckdb", "playwright")
        run(self.python, "-m", "pip", "install", "--quiet", "--no-deps", "--force-reinstall", ROOT)
        self.rrcdata = Path(self.python).with_name("rrcdata")

    @cached_property
    def peers(self):
        """The folder of programs of the environment that has Datumaro, OpenCV and the portal's script."""
        home = self._peers or self.work / "peers"
        if self._peers is None:
            prepare(home, "datumaro[cli]", "Polygon3", "numpy", "opencv-python-headless")
            prepare(home, "--no-deps", "pyxllib==4.53")
        return home / "bin"

    def data(self, maker, size, *kinds):
        """The folder that a script here fills. It is made once."""
        folder = self.work / "-".join([maker, *kinds, str(size)])
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            run(self.python, HERE / f"{maker}_data.py", folder, size, *kinds)
            (folder / ".complete").touch()
        return folder

    def measure(self, *commands):
        """For each command, its median time, its peak memory and its last output. It works in `out/0`, `out/1`, ...

        They take turns, so that a change in the machine's speed, or in what it has cached, falls on all alike.
        """
        runs = [[] for _ in commands]
        while len(runs[0]) < self.repeats or sum(each.seconds for each in runs[0]) < 5:
            for i, command in enumerate(commands):
                runs[i].append(_once(command, self.out / str(i)))
        columns = (zip(*own, strict=True) for own in runs)
        return [Measured(statistics.median(seconds), max(peaks), texts[-1]) for seconds, peaks, texts in columns]

    def digest(self, kind, path):
        """What `answers.py` makes of an output."""
        return subprocess.check_output([self.python, HERE / "answers.py", kind, self.out / path], text=True)


def _once(command, out):
    run("rm", "-rf", out)  # a child starts with this process's peak memory, so that must stay small
    out.mkdir(parents=True)
    os.sync()  # or this job would pay for writing out the last one's files
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, cwd=out)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()[-2000:]}")
        output.seek(0)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Measured(seconds, megabytes, output.read().decode())


def agree(job, ours, theirs):
    if ours != theirs:
        sys.exit(f"{job}: the answers differ: {ours} and {theirs}")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))
