"""The kinds of section that a summary is made of. `page/summary-view.js` draws each by its `kind`."""

from dataclasses import dataclass, field

# The address of some cases: "view" is "words" or "pictures", and the other keys are that view's filters.
Link = dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Section:
    title: str
    note: str = ""  # a sentence or two below it


@dataclass(frozen=True)
class Figure:
    name: str
    value: str
    key: str = ""  # as `--json` has it
    meaning: str = ""
    size: str = "large"  # "lead" for the one that ranks, and "small" for the counts behind the others


@dataclass(frozen=True, kw_only=True)
class Figures(Section):
    figures: list[Figure]
    code: str = ""  # something to copy, such as a signature
    kind: str = "figures"


@dataclass(frozen=True)
class Cell:
    text: str
    link: Link | None = None
    cause: str | None = None  # the key of a cause, whose sign stands before the text
    detail: str = ""  # in small print below it


@dataclass(frozen=True, kw_only=True)
class Table(Section):
    """The first cell of a row names it."""

    headings: list[str]
    rows: list[list[Cell]]
    totals: list[list[Cell]] = field(default_factory=list)
    kind: str = "table"


@dataclass(frozen=True)
class Bar:
    label: str  # all that it holds, such as "10–19"
    length: float  # from 0 to 1
    text: str  # its figure
    link: Link | None = None


@dataclass(frozen=True, kw_only=True)
class Bars(Section):
    bars: list[Bar]
    kind: str = "bars"


@dataclass(frozen=True, kw_only=True)
class Counted(Section):
    """Many short things, such as characters, each with its count."""

    items: list[Cell]  # the count is the detail
    kind: str = "counted"


@dataclass(frozen=True)
class Point:
    recall: float
    precision: float
    hmean: float
    threshold: str  # exactly as `--min-confidence` needs it


@dataclass(frozen=True, kw_only=True)
class Curve(Section):
    points: list[Point]
    best: Point
    code: str  # the option that keeps the detections of the best point
    kind: str = "curve"
