"""What each trainer of recognisers needs beside the crops, and which texts it cannot learn."""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise
from operator import eq
from pathlib import Path
from string import Template
from typing import Literal

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels
from rrcdata.files.staging import Output
from rrcdata.pipeline.target import Parts

TrainerName = Literal["clovaai", "parseq", "mmocr", "doctr", "paddleocr"]
DICTIONARY = "dict.txt"
_LAUNCHER = "train.py"
_SIGNATURE = b"rrcdata wrote this file"  # in the templates' first lines
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True, kw_only=True)
class Trainer:
    name: TrainerName
    format: str
    command: str  # that starts it, with {} for the file that is written for it
    script: str | None  # in its repository, for the launcher to run; None if a configuration file is enough
    batch_size: int  # its usual one
    most_columns: int | None = None  # that its model reads, where no setting gives it more
    reserved: str | None = None  # it takes this in a text for a mark of its own
    adds_space: bool = False  # to the dictionary
    lists_together: bool = False  # the parts' lists lie in one folder, and not each in its own

    @property
    def file(self) -> str:
        return _LAUNCHER if self.script else "config.py"

    def command_for(self, folder: str) -> str:
        unpacked = re.sub(r"(?i)\.zip$", "", folder)
        start = os.curdir if folder.startswith("-") else ""  # or it would be taken for an option
        return self.command.format(_quoted(os.path.join(start, unpacked, self.file)))


def _quoted(path: str) -> str:
    """As the user's shell takes it. On Windows, single quotes would become part of the path."""
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)


_ALL = (
    Trainer(
        name="clovaai",
        format="lmdb",
        command="python {} deep-text-recognition-benchmark",
        script="train.py",
        batch_size=192,
        reserved="[s]",
    ),
    Trainer(name="parseq", format="lmdb", command="python {} parseq", script="train.py", batch_size=384),
    Trainer(name="mmocr", format="mmocr", command="python mmocr/tools/train.py {}", script=None, batch_size=64),
    Trainer(
        name="doctr",
        format="doctr",
        command="python {} doctr vitstr_small",
        script="references/recognition/train.py",
        batch_size=64,
        most_columns=30,  # the least that any of its models reads
    ),
    Trainer(
        name="paddleocr",
        format="word-list",
        command="python {} PaddleOCR",
        script="tools/train.py",
        batch_size=128,
        most_columns=40,
        adds_space=True,
        lists_together=True,
    ),
)
TRAINERS = {trainer.name: trainer for trainer in _ALL}


def unlearnable(labels: Labels, among: Mask, trainer: Trainer, log: Log) -> Mask:
    """The regions whose text the trainer would drop, change or stop at. They are counted in the log."""
    texts = labels.regions.text
    left = among.copy()

    def leave_out(faulty: Mask, cause: str, cure: str) -> None:
        wording = {"cause": f"{cause}, so left out", "cure": cure}
        labels.flag_regions(log, "lost-regions", left & faulty, lambda i: excerpt(texts[i] or ""), **wording)
        left[faulty] = False

    leave_out(~texts.where(str.strip), "without a text to learn", "Transcribe it, or mark it as do-not-care.")
    leave_out(texts.where(_CONTROL.search), "with a line break, a tab or another control character", "Remove that.")
    if mark := trainer.reserved:
        leave_out(texts.contains(mark), f"{trainer.name} ends a text at {mark}", "Choose another trainer.")
    if most := trainer.most_columns:
        cause = f"longer than the {most} characters that {trainer.name} reads, where a doubled one counts as three"
        cure = "Label it in shorter pieces, or choose a trainer without that limit: parseq, mmocr or clovaai."
        leave_out(texts.where(lambda text: _columns(text) > most), cause, cure)
    return among & ~left


def _columns(text: str) -> int:
    """How many a CTC model needs for the text: it must put a blank between two equal characters."""
    return len(text) + sum(eq(*pair) for pair in pairwise(text))


def write_set_up(out: Output, parts: Parts, trainer: Trainer) -> None:
    """The dictionary, and the file that starts the trainer. That file gets only numbers, and none of the texts."""
    characters: set[str] = set()
    longest = 0
    columns = 0
    for texts in (batch.regions.text.distinct() for part in parts.values() for batch in part):
        characters.update(*texts)
        longest = max([longest, *map(len, texts)])
        columns = max([columns, *map(_columns, texts)])
    if trainer.adds_space:
        characters.discard(" ")
    out.lines(DICTIONARY, sorted(characters))

    words = parts["train"].profile.pictures
    batch_size = min(trainer.batch_size, words)  # some trainers drop a batch that is not full
    content = _template(trainer.name).safe_substitute(
        batch_size=batch_size,
        batches=words // batch_size,
        longest=longest,
        columns=columns,
        test="test" if "test" in parts else "val",
    )
    if trainer.script:
        content = _template("launcher").safe_substitute(name=trainer.name, script=trainer.script, body=content.strip())
    out.write(trainer.file, content)


def is_set_up(path: Path) -> bool:
    """Whether `write_set_up` wrote this file, which the user may have edited since."""
    return path.is_file() and _SIGNATURE in path.read_bytes()


def _template(name: str) -> Template:
    return Template((files("rrcdata.tools.crop") / "templates" / f"{name}.py.in").read_text("utf-8"))
