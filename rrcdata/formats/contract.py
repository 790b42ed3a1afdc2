"""What a format module provides.

A reader gets one `ReadRequest`. It first decides whatever belongs to the whole source, such as which files count and
what their columns mean, and then returns a `Reading`, whose batches follow from those decisions. A later batch that
contradicts them is an error. Where batches end must change neither the rows nor the findings.

A writer gets a `Spool` of batches, which are already fitted to its `Holds`, and whose `profile` tells of the whole.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from pydantic import Field

from rrcdata.core import limits
from rrcdata.core.arrays import Ints, distinct
from rrcdata.core.findings import Log
from rrcdata.core.labels import KINDS, LEVELS, Frame, Labels, Pictures, Role
from rrcdata.core.options import Options
from rrcdata.core.profile import Profile
from rrcdata.core.sampling import spread_sample
from rrcdata.files.pictures import ImageSize
from rrcdata.files.source import Source, StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.parsing.preview import FilePreview

Need = Literal["no", "optional", "required"]

# How well files fit a format. A mark that only it has outranks a general shape, which others have too.
NO_FIT, COMMON_SUFFIX_FIT, GENERAL_FIT, SPECIFIC_FIT, OWN_SUFFIX_FIT = range(5)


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
    """What a writer can store. `losses.adapt_batches` fits the data to it, so a writer sees nothing else."""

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
    source_under: str | None = None  # the name in a picture's `extra` under which its source is stored
    empty: bool = True  # pictures without regions
    unlabelled: bool = False
    unplaced: bool = False  # regions of a scene that have no points
    extra: tuple[str, ...] | None = ()  # the formats whose extra fields it writes back; None for all
    pictures: Need = "no"  # the picture files themselves
    shares: bool = False  # it stores shares of the picture's size, so a resized copy of the picture does as well
    fit: Callable[[Spool, Log], Iterable[Labels]] | None = None  # a last step, for limits that this format alone has


EVERYTHING = Holds(
    kinds=KINDS,
    marks=(),
    ignore="flag",
    confidence="optional",
    script="optional",
    levels=LEVELS,
    parent=True,
    size="optional",
    file_name="optional",
    ids=True,
    split=True,
    source_under="merge",
    unlabelled=True,
    unplaced=True,
    extra=None,
)
WORDS_ONLY = Holds(
    kinds=("word",), shape="none", text="required", ignore="no", file_name="required", empty=False, pictures="optional"
)


def each_batch(step: Callable[[Labels, Log], Labels]) -> Callable[[Spool, Log], Iterable[Labels]]:
    """A `fit` that needs no overview."""
    return lambda batches, log: (step(batch, log) for batch in batches)


Chosen = TypeVar("Chosen", bound=FormatOptions)


@dataclass(frozen=True)
class ReadRequest(Generic[Chosen]):
    source: Source  # which knows its encoding
    options: Chosen
    images: tuple[StrPath, ...] = ()  # this and the next are for formats that cannot be read without sizes
    image_size: ImageSize | None = None
    batch_size: int = limits.BATCH_PICTURES
    previews: Mapping[str, FilePreview] = field(default_factory=dict)  # the files that recognition has parsed
    track_texts: bool = True  # whether to read the .txt files of videos
    truth_sizes: Callable[[Pictures], Ints] | None = None  # for predictions: each picture's size in the truth, or zeros

    def preview(self, name: str) -> FilePreview:
        return self.previews.get(name) or FilePreview(self.source, name, self.images)

    def is_full(self, pictures: int, regions: int) -> bool:
        """Whether a batch of this many should end."""
        return pictures >= self.batch_size or regions >= limits.BATCH_REGIONS


class Reading(NamedTuple):
    """The batches of a source. Each holds whole pictures, and the first one's role is that of all."""

    files: Sequence[str]  # the label files, as `Source.where` names them
    batches: Iterable[Labels]
    unique: bool = False  # the reader has seen that no id comes twice

    @staticmethod
    def whole(labels: Labels) -> "Reading":
        """For a document that must be read at once."""
        return Reading(distinct(labels.pictures.file), [labels])


@dataclass(frozen=True, kw_only=True)
class Format(Generic[Chosen]):
    name: str
    summary: str
    verified: str  # what it was checked against
    options: type[Chosen]
    suffixes: tuple[str, ...]  # of its label files
    recognise: Callable[[Sequence[FilePreview]], int]
    read: Callable[[ReadRequest[Chosen], Log], Reading]
    write: Callable[[Spool, Output, Chosen], None] | None = None  # None for a read-only format
    holds: Holds | Callable[[Profile, Chosen], Holds] = Holds()
    nearest: str = "parquet"  # what to write in place of a read-only format
    frame: Frame | None = None  # where its programs have the outlines of a picture that EXIF turns
    is_stated: Callable[[Source], bool] = lambda source: False  # whether a source itself settles how it is read
    lossless: bool = False  # it is for keeping everything, embedded pictures too, and no trainer loads it

    # How its files lie.
    file: str | None = None  # the usual name of its one label file; None if each picture has its own
    folder: bool = False  # other files go with that one, so a destination without its extension is a folder
    beside: tuple[str, ...] = ()  # the other files that would mislead if they stayed from before
    companions: tuple[str, ...] = ()  # the endings of files that are named after the label file
    splits_in_folders: bool = False  # one dataset holds all the splits, each in a folder of its name
    label_folder: str = ""  # it has this folder beside images/, where a picture without labels counts as empty
    embedding_suffixes: tuple[str, ...] = ()  # a label file with one of these has the pictures inside
    names_pictures: bool = True  # or only numbers them

    def capacity(self, profile: Profile, options: Chosen) -> Holds:
        return self.holds if isinstance(self.holds, Holds) else self.holds(profile, options)


def any_file(test: Callable[[FilePreview], bool], fit: int = GENERAL_FIT) -> Callable[[Sequence[FilePreview]], int]:
    """A recogniser for formats where one file tells."""
    return lambda previews: fit if any(map(test, few_of(previews))) else NO_FIT


def most_lines(test: Callable[[str], object], fit: int = GENERAL_FIT) -> Callable[[Sequence[FilePreview]], int]:
    """A recogniser for formats that show in the lines, of which some may be faulty."""

    def recognise(previews: Sequence[FilePreview]) -> int:
        previews = few_of(previews)
        return fit if any(preview.mostly(test) for preview in previews) and _share(previews, test) >= 0.5 else NO_FIT

    return recognise


def few_of(previews: Sequence[FilePreview]) -> Sequence[FilePreview]:
    """Of hundreds of files, those with something in them are all alike in what these recognisers look for."""
    filled = [preview for preview in previews if preview.head] or previews
    return spread_sample(filled, 32)


def _share(previews: Sequence[FilePreview], test: Callable[[str], object]) -> float:
    voters = [preview for preview in previews if preview.lines]
    return sum(preview.mostly(test) for preview in voters) / len(voters)
