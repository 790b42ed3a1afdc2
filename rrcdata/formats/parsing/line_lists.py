"""Files with a picture on each line, which may be too long to hold, read as batches of numbered lines."""

import string
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from rrcdata.core import limits
from rrcdata.core.ahead import made_ahead
from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.rows import Rows
from rrcdata.files.progress import progress
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import is_blank

SAMPLE_LINES = 10_000  # that decide for a file; the others are then held to what those showed
_NEVER_BLANK = string.ascii_letters + string.digits + "./"  # a line that starts with one of these
NumberedLine = tuple[int, str]


@dataclass(frozen=True, eq=False)
class Lines(Rows):
    """Some lines of a file, as columns."""

    number: Ints
    text: Texts

    def __iter__(self) -> Iterator[NumberedLine]:
        return zip(self.number.tolist(), self.text, strict=True)

    def where(self, mask: Mask) -> "Lines":
        return self if mask.all() else self[np.flatnonzero(mask)]


class DataLines:
    """The lines that should hold data, with their numbers. Each pass over them reads the file again.

    Titles before the first of them are reported and passed over. A file that does not decode is refused at once.
    `is_heading` tells the lines that the format itself puts among the data.
    """

    def __init__(
        self,
        file: FilePreview,
        log: Log,
        is_title: Callable[[str], bool],
        is_heading: Callable[[str], bool] | None = None,
    ) -> None:
        self._file = file
        self._is_heading = is_heading
        # Where every line looks like a title, none is one, so that the faults of each are named.
        self._first_number = next((number for number, line in self._lines_with_titles() if not is_title(line)), 0)
        self._count, self._sample = _counted_sample(self._data_blocks())
        for number, line in self._lines_with_titles():
            if number >= self._first_number:
                break
            log.add("title-line", Place(file.where, number, detail=excerpt(line)))

    def __iter__(self) -> Iterator[NumberedLine]:
        return chain.from_iterable(self.batches(limits.BATCH_PICTURES))

    def batches(self, size: int) -> Iterator[Lines]:
        """Cut the lines into batches of this size. There is at least one, which may be empty."""
        return iter(progress(self._batches(size), self._count, "reading", size=len))

    def _batches(self, size: int) -> Iterator[Lines]:
        waiting = [_NO_LINES]
        for block in self._data_blocks():
            waiting.append(block)
            if sum(map(len, waiting)) > size:
                lines = Lines.concat(waiting)
                *complete, rest = (lines[start : start + size] for start in range(0, len(lines), size))
                yield from complete
                waiting = [rest]
        yield Lines.concat(waiting)

    def sample(self) -> Iterator[NumberedLine]:
        """Lines spread evenly over the file; all of a short one."""
        return iter(self._sample)

    def _data_blocks(self) -> Iterator[Lines]:
        return (lines.where(lines.number >= self._first_number) for lines in self._blocks_with_titles())

    def _lines_with_titles(self) -> Iterator[NumberedLine]:
        return chain.from_iterable(self._blocks_with_titles())

    def _blocks_with_titles(self) -> Iterator[Lines]:
        """All the lines but the blank ones and the headings, in the blocks in which the file is read."""
        passed = 0
        for texts in made_ahead(self._file.source.line_blocks(self._file.name)):
            unwanted = texts.where(is_blank, among=~texts.starts_with_one_of(_NEVER_BLANK))
            if self._is_heading:
                unwanted |= texts.where(self._is_heading)
            yield Lines(np.arange(len(texts)) + passed + 1, texts).where(~unwanted)
            passed += len(texts)


_NO_LINES = Lines(np.zeros(0, np.int64), Texts.of([]))


def _counted_sample(blocks: Iterable[Lines]) -> tuple[int, Lines]:
    """How many lines there are, and every n-th. That step doubles whenever the sample has grown too long."""
    sample = _NO_LINES
    count = 0
    step = 1
    for lines in blocks:
        sample = Lines.concat([sample, lines[np.arange(-count % step, len(lines), step)]])
        count += len(lines)
        while len(sample) > SAMPLE_LINES:
            sample = sample[np.arange(0, len(sample), 2)]
            step *= 2
    return count, sample
