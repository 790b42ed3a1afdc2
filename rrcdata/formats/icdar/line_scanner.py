"""The first step in reading ic13, ic15, mlt and polygons: each line becomes its points and the rest.

Files of plain lines are parsed many at once, and the others one by one. What the rests hold is for `line_dialect` to
decide.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, starmap
from typing import NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.ahead import worked_ahead
from rrcdata.core.arrays import Ints, offsets_of, ranges
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.formats.icdar.line_splitter import LineSplitter
from rrcdata.formats.icdar.line_syntax import Syntax
from rrcdata.formats.parsing.picture_texts import PictureText, TextBlock, picture_name_of
from rrcdata.formats.parsing.plain_lines import PlainLines, plain_lines
from rrcdata.formats.parsing.rows import Row

IsFull = Callable[[int, int], bool]  # whether a batch of so many pictures and regions should end
_PENDING_LINES = 1 << 11  # few enough to be in the processor's cache still when they are converted


class Spacing(NamedTuple):
    separator: str
    spaced: bool  # a blank follows it


BARE_COMMA = Spacing(",", spaced=False)


@dataclass(frozen=True)
class Scanned:
    """Pictures with their outlines, and for each region the rest of its line."""

    labels: Labels
    rest_column: Texts
    spacings: dict[int, Spacing]  # of the regions that do not have bare commas
    marked: int  # how many lines have the marker before their text
    only_texts: int  # and nothing between the points and the marker

    def spacing(self, region: int) -> Spacing:
        return self.spacings.get(region, BARE_COMMA)

    def separators(self) -> list[str]:
        separators = [","] * len(self.rest_column)
        for region, spacing in self.spacings.items():
            separators[region] = spacing.separator
        return separators

    @cached_property
    def rests(self) -> list[str | None]:
        return self.rest_column.tolist()


class _PlainRun(NamedTuple):
    """Files of a block that follow one another and are all plain."""

    block: TextBlock
    lines: PlainLines
    files: range


class _Lines(NamedTuple):
    numbers: Ints  # of the lines, within their files
    points: Shapes
    rests: Texts


@dataclass(frozen=True)
class Scanner:
    """Cuts lines into points and rests. It is `guessing` where the points end, unless the user named the fields."""

    syntax: Syntax
    log: Log
    guessing: bool
    expects_confidence: bool

    def whole(self, block: TextBlock) -> Scanned:
        return next(self._batches([self._parsed(block)], lambda pictures, regions: False))

    def batches(self, blocks: Iterable[TextBlock], is_full: IsFull) -> Iterator[Scanned]:
        return self._batches(worked_ahead(self._parsed, blocks), is_full)

    def _parsed(self, block: TextBlock) -> tuple[TextBlock, PlainLines]:
        count = self.syntax.numbers
        are_ends_unclear = count is None and self.expects_confidence
        return block, plain_lines([None] * len(block.ids) if are_ends_unclear else block.texts, count)

    def _batches(self, parsed: Iterable[tuple[TextBlock, PlainLines]], is_full: IsFull) -> Iterator[Scanned]:
        batch = _Batch(self)
        for part in chain.from_iterable(starmap(_parts, parsed)):
            waiting: PictureText | _PlainRun | None = part
            while waiting:
                if is_full(batch.pictures, batch.regions):
                    yield batch.build()
                    batch = _Batch(self)
                waiting = batch.add(waiting, is_full)
        yield batch.build()


def _parts(block: TextBlock, lines: PlainLines) -> Iterator[PictureText | _PlainRun]:
    """The files in their order: those that are not plain one by one, and the runs between them."""
    others = np.flatnonzero(~lines.is_plain).tolist()
    for before, other in pairwise([-1, *others, len(block.ids)]):
        if run := range(before + 1, other):
            yield _PlainRun(block, lines, run)
        if other < len(block.ids) and (file := block.file(other)):
            yield file


class _Batch:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._syntax = scanner.syntax
        self._marked = 0
        self._only_texts = 0
        # For each picture.
        self._ids: list[str] = []
        self._names: list[str] = []
        self._wheres: list[str] = []
        self._spellings: list[str | None] = []
        self._offsets = [0]
        # For the regions.
        self._lines: list[_Lines] = []
        self._pending: list[tuple[int, Row]] = []  # they follow the `_lines`
        self._spacings: dict[int, Spacing] = {}

    @property
    def pictures(self) -> int:
        return len(self._ids)

    @property
    def regions(self) -> int:
        return self._offsets[-1]

    def add(self, part: PictureText | _PlainRun, is_full: IsFull) -> _PlainRun | None:
        """Add a file, or as much of a run as there is room for, and return the rest of the run."""
        if isinstance(part, PictureText):
            self._add_file(part)
            return None
        first = part.files.start
        offsets = part.lines.offsets

        def is_full_before(file: int) -> bool:
            return is_full(self.pictures + file - first, self.regions + int(offsets[file] - offsets[first]))

        taken = bisect_left(part.files, True, lo=1, key=is_full_before)
        self._add_run(part.block, part.lines, first, first + taken)
        return part._replace(files=part.files[taken:]) if taken < len(part.files) else None

    def _add_run(self, block: TextBlock, lines: PlainLines, start: int, stop: int) -> None:
        offsets = lines.offsets[start : stop + 1]
        counts = np.diff(offsets)
        own = slice(offsets[0], offsets[-1])
        rests = lines.rests[own]
        if self._pending:
            self._convert_pending()
        self._lines.append(_Lines(ranges(np.ones_like(counts), counts), lines.points[own], rests))
        self._ids += block.ids[start:stop]
        self._names += block.names[start:stop]
        self._wheres += block.wheres[start:stop]
        self._spellings += self._plain_spellings(rests, offsets - offsets[0])
        self._offsets += (offsets[1:] - offsets[0] + self.regions).tolist()

    def _plain_spellings(self, rests: Texts, offsets: Ints) -> list[str | None]:
        if not self._syntax.quoted:
            return [None] * (len(offsets) - 1)
        texts = np.diff(offsets_of(rests.lengths() > 0)[offsets])
        return ["commas" if count else None for count in texts.tolist()]

    def _add_file(self, file: PictureText) -> None:
        scanner = self._scanner
        splitter = LineSplitter(
            file, self._syntax, scanner.log, guessing=scanner.guessing, expects_confidence=scanner.expects_confidence
        )
        self._marked += splitter.marked_lines
        self._only_texts += splitter.only_texts
        for region, row in enumerate(splitter.rows.values(), self.regions):
            if row.spaced or row.separator != ",":
                self._spacings[region] = Spacing(row.separator, row.spaced)
        self._pending += splitter.rows.items()
        self._ids.append(file.id)
        self._names.append(file.name)
        self._wheres.append(file.where)
        self._spellings.append(splitter.spelling())
        self._offsets.append(self.regions + len(splitter.rows))
        if len(self._pending) > _PENDING_LINES:
            self._convert_pending()

    def _convert_pending(self) -> None:
        numbers = np.array([number for number, _ in self._pending], np.int64)
        rows = [row for _, row in self._pending]
        coordinates = np.array([float(cell) for row in rows for cell in row.numbers]) + 0.0  # so that -0 is 0
        points = Shapes(coordinates.reshape(-1, 2), offsets_of([len(row.numbers) // 2 for row in rows]))
        self._lines.append(_Lines(numbers, points, Texts.of([row.rest for row in rows])))
        self._pending.clear()

    def build(self) -> Scanned:
        self._convert_pending()
        numbers, points, rests = zip(*self._lines, strict=True)
        shapes = Shapes.concat(points)
        if self._syntax.shape == "rectangle":
            shapes = Shapes.rectangles(shapes.xy.reshape(-1, 4))
        kept = Texts.of(self._spellings).map(lambda spelling: extra.pack(self._syntax.name, {"spelling": spelling}))
        names = list(map(picture_name_of, self._ids, self._names))
        pictures = Pictures.of(self.pictures, id=self._ids, file_name=names, file=self._wheres, extra=kept)
        regions = Regions.of(self.regions, shapes=shapes, line=np.concatenate(numbers).astype(np.intc))
        labels = Labels(pictures, regions, np.array(self._offsets))
        return Scanned(labels, Texts.concat(rests), self._spacings, self._marked, self._only_texts)
