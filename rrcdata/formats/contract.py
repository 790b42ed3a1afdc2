"""What a format module provides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pydantic import Field

from rrcdata.core.findings import Log
from rrcdata.core.labels import Frame, Labels, Role
from rrcdata.core.options import Options
from rrcdata.files.source import Source
from rrcdata.files.staging import Output
from rrcdata.formats.parsing.preview import FilePreview

Need = Literal["no", "optional", "required"]

# How well files fit a format. A specific mark outranks a general shape that they also have.
NO_FIT, GENERAL_FIT, SPECIFIC_FIT = 0, 1, 2


class FormatOptions(Options):
    role: Role | None = Field(None, description="Read or write it as this, whatever the source's names say.")
    frame: Frame | None = Field(
        None, description="To read: where outlines lie on pictures that EXIF turns. By default, what the labels show."
    )
    splits: Literal["apart", "pool"] = Field(
        "apart", description="To write: keep validation and test pictures apart from the others, or pool them all."
    )

    @property
    def needs_folder(self) -> bool:
        """Whether these options make a single-file format write a folder."""
        return False

    @property
    def files(self) -> list[str]:
        """The files that these options name, which no output may replace."""
        return [value for key, value in self if key in ("images", "alphabet") and value]


@dataclass(frozen=True, kw_only=True)
class Holds:
    """What a writer can store. `losses.adapt` fits the data to it, so a writer sees nothing else."""

    kinds: tuple[str, ...] = ("scene",)
    shape: Literal["any", "polygon", "quad", "rotated", "rectangle", "none"] = "any"  # polygon: 3 points or more
    integers: bool = False
    text: Need = "optional"
    forbidden: str = ""  # a regular expression for what a text cannot contain
    marks: tuple[str, ...] = ("###",)  # texts that would be read as do-not-care
    ignore: Literal["no", "mark", "flag"] = "mark"  # a mark takes the place of the text
    confidence: Need = "no"
    script: Need = "no"
    levels: tuple[str, ...] = ()
    usual_level: str | None = None  # what a region without a level becomes
    parent: bool = False
    size: Need = "no"
    file_name: Need | Literal["stem"] = "no"  # stem: the extension is taken to be .jpg
    ids: bool = False  # stored by themselves, besides the file names
    split: bool = False
    usual_split: str | None = None  # likewise
    empty: bool = True  # pictures without regions
    unlabelled: bool = False
    unplaced: bool = False  # regions of a scene that have no points
    extra: tuple[str, ...] | None = ()  # the formats whose extra fields it writes back; None for all
    pictures: Need = "no"  # the picture files themselves
    shares: bool = False  # it stores shares of the picture's size, so a resized copy of the picture does as well
    fit: Callable[[Labels, Log], Labels] | None = None  # a last step, for limits that this format alone has


Chosen = TypeVar("Chosen", bound=FormatOptions)


@dataclass(frozen=True, kw_only=True)
class Format(Generic[Chosen]):
    name: str
    summary: str
    verified: str  # what it was checked against
    options: type[Chosen]
    suffixes: tuple[str, ...]  # of its label files
    recognise: Callable[[Sequence[FilePreview]], int]
    read: Callable[[Source, Chosen, Log], Labels]
    write: Callable[[Labels, Output, Chosen], None]
    holds: Holds | Callable[[Labels, Chosen], Holds]
    file: str | None = None  # the usual name of its one label file; None if each picture has its own
    folder: bool = False  # other files go with that one, so a destination without its extension is a folder
    splits_in_folders: bool = False  # one dataset holds all the splits, each in a folder of its name
    beside: tuple[str, ...] = ()  # the other files that would mislead if they stayed from before
    frame: Frame | None = None  # where its programs have the outlines of a picture that EXIF turns

    def capacity(self, labels: Labels, options: Chosen) -> Holds:
        return self.holds if isinstance(self.holds, Holds) else self.holds(labels, options)


def any_file(test: Callable[[FilePreview], bool], fit: int = GENERAL_FIT) -> Callable[[Sequence[FilePreview]], int]:
    """A recogniser for formats where one file tells."""
    return lambda previews: fit if any(map(test, _few(previews))) else NO_FIT


def most_lines(test: Callable[[str], object], fit: int = GENERAL_FIT) -> Callable[[Sequence[FilePreview]], int]:
    """A recogniser for formats that show in the lines, of which some may be faulty."""

    def recognise(previews: Sequence[FilePreview]) -> int:
        previews = _few(previews)
        return fit if any(preview.mostly(test) for preview in previews) and _share(previews, test) >= 0.5 else NO_FIT

    return recognise


def _few(previews: Sequence[FilePreview]) -> Sequence[FilePreview]:
    """Of hundreds of files, those with something in them are all alike in what these recognisers look for."""
    filled = [preview for preview in previews if preview.head] or previews
    return filled[:: len(filled) // 32 + 1]


def _share(previews: Sequence[FilePreview], test: Callable[[str], object]) -> float:
    voters = [preview for preview in previews if preview.lines]
    return sum(preview.mostly(test) for preview in voters) / len(voters)
