"""Following a page of the manual as a reader would, and filling in what the reader sees.

Blocks of `sh` and `python` are run, and a comment on the line before a block says more:

    <!-- output -->        The block is what the last commands or program printed.
    <!-- output: 2 -->     It is the last two lines of that.
    <!-- file: PATH -->    It is the first lines of that file.
    <!-- save: PATH -->    The reader saves it as that file.
    <!-- refused -->       Its last command exits with 1.
"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import rrcdata
from rrcdata.api import viewing
from rrcdata.cli.main import run
from rrcdata.viewer.serving.listening import listen

ENGINE_RUNS = Path(__file__).resolve().parents[2] / "tests/engine_runs"  # as the page on engines makes them
FILE_LINES = 5
BLOCK = re.compile(
    r"(?P<opening>(?:<!-- (?P<mark>output|file|save|refused)(?:: (?P<argument>\S+))? -->\n)?```(?P<language>\w+)\n)"
    r"(?P<content>.*?)```",
    re.DOTALL,
)


def command_lines(block):
    """The words of each line. A backslash continues a line."""
    lines = block.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True) for line in lines]


@contextmanager
def without_waiting():
    """A viewer takes a free port, opens no browser, and stops where it would wait for Ctrl-C."""
    with (
        patch.object(viewing, "listen", lambda port: listen(0)),
        patch.object(viewing, "open_in_browser", lambda url: None),
        patch.object(rrcdata.Viewer, "wait", rrcdata.Viewer.stop),
    ):
        yield


class Reader:
    """Does what one page says, in the working folder."""

    def __init__(self, page):
        self.page = page
        self.printed = ""
        self.variables = {"__name__": "__main__"}

    def follow(self, block):
        """The block as it should stand on the page."""
        content = block["content"]
        if block["mark"] == "output":
            last_lines = int(block["argument"] or 0)
            content = "".join(self.printed.splitlines(keepends=True)[-last_lines:])
        elif block["mark"] == "file":
            lines = Path(block["argument"]).read_text("utf-8").splitlines()
            content = "".join(f"{line}\n" for line in lines[:FILE_LINES])
        elif block["mark"] == "save":
            path = Path(block["argument"])
            path.parent.mkdir(exist_ok=True)
            path.write_text(content, "utf-8")
        elif block["language"] == "sh":
            self.type_in(content, last_status=1 if block["mark"] == "refused" else 0)
        elif block["language"] == "python":
            with self.listening():
                exec(compile(content, self.page.name, "exec"), self.variables)
        return f"{block['opening']}{content}```"

    def type_in(self, content, last_status):
        lines = command_lines(content)
        expected = [0] * (len(lines) - 1) + [last_status]
        with self.listening():
            statuses = [status_of(words) for words in lines]
        if statuses != expected:
            raise RuntimeError(f"{self.page.name}: these exited with {statuses}:\n{content}{self.printed}")

    @contextmanager
    def listening(self):
        screen = io.StringIO()
        with redirect_stdout(screen), redirect_stderr(screen):
            yield
        self.printed = screen.getvalue().replace("\\", "/")  # the manual shows the paths of Linux and macOS


def status_of(words):
    match words:
        case ["rrcdata", *arguments]:
            return run(arguments)
        case ["python", "-m", "zipfile", *_]:
            return subprocess.call([sys.executable, *words[1:]])
        case ["scripts/demo"]:
            rrcdata.demo("demo")
        case ["cd", folder]:
            os.chdir(folder)
    return 0  # installing, and the programs of others, are not run


def followed(page, text):
    """The page's text with the real outputs. It starts in the demo, unless it draws that itself."""
    if not any(block["language"] in ("sh", "python") for block in BLOCK.finditer(text)):
        return text
    with TemporaryDirectory() as folder, chdir(folder), without_waiting():
        if "\nrrcdata demo " not in text:
            rrcdata.demo(".")
            shutil.copytree(ENGINE_RUNS, ".", dirs_exist_ok=True)
        return BLOCK.sub(Reader(page).follow, text)
