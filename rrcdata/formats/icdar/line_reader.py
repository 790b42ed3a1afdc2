"""Reading ic13, ic15, mlt and polygons: decide the dialect on a sample of the files, then read them in batches."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Role
from rrcdata.formats.contract import ReadRequest
from rrcdata.formats.icdar.line_dialect import Columns, Habits, infer_columns
from rrcdata.formats.icdar.line_rests import Divided, divide, finish
from rrcdata.formats.icdar.line_scanner import Scanned, Scanner, Syntax
from rrcdata.formats.parsing.fields import Fields
from rrcdata.formats.parsing.picture_texts import PictureText, PictureTexts
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES

SAMPLE_FILES = 1000
SAMPLE_LINES = 500  # while the sample has fewer, it takes more files


class LineReader:
    """Making one decides the dialect. `sample` is what that was decided on, as it then reads."""

    def __init__(self, request: ReadRequest[Any], syntax: Syntax, named_fields: Fields | None, log: Log) -> None:
        self._request = request
        self._syntax = syntax
        self._named_fields = named_fields
        self._log = log
        self.files = PictureTexts(request.source, TEXT_SUFFIXES, log)
        self._named_role: Role = request.options.role or self.files.role

        partial_sample = self._partial_sample()
        self._sample_is_whole = partial_sample is None
        sample = partial_sample or self._scan(self.files.read_all(log), log)
        sample_log = log if self._sample_is_whole else Log()  # or its files would be reported twice
        self._columns = self._decide_columns(sample)
        divided = divide(sample, syntax, self._columns, sample_log)
        self._habits = None if named_fields else Habits.of(divided.lines)
        self.sample = self._finish(divided, sample_log)

    def batches(self) -> Iterator[Labels]:
        if self._sample_is_whole:
            yield self.sample
            return
        for scanned in self._scan_in_batches():
            yield self._finish(divide(scanned, self._syntax, self._columns, self._log), self._log)

    def _partial_sample(self) -> Scanned | None:
        """None if a sample would take all the files."""
        count = SAMPLE_FILES
        while count < len(self.files.names):
            sample = self._scan(self.files.read(self.files.spread(count), Log()), Log())
            if len(sample.rests) >= SAMPLE_LINES:
                return sample
            count *= 4
        return None

    def _decide_columns(self, sample: Scanned) -> Columns:
        if self._named_fields:
            return Columns(self._named_fields)
        return infer_columns(
            sample,
            self._syntax,
            self._named_role,
            self._log,
            named_as_truth=self.files.named_as_truth,
            is_whole=self._sample_is_whole,
        )

    def _scanner(self, log: Log) -> Scanner:
        return Scanner(self._syntax, self._named_fields, self._named_role, log)

    def _scan(self, files: Iterable[PictureText], log: Log) -> Scanned:
        scanner = self._scanner(log)
        for file in files:
            scanner.add(file)
        return scanner.build()

    def _scan_in_batches(self) -> Iterator[Scanned]:
        scanner = self._scanner(self._log)
        for file in self.files.read_all(self._log):
            if self._request.is_full(scanner.pictures, scanner.regions):
                yield scanner.build()
                scanner = self._scanner(self._log)
            scanner.add(file)
        yield scanner.build()

    def _finish(self, divided: Divided, log: Log) -> Labels:
        labels = finish(divided, self._syntax, self._habits, log)
        from_a_model = "confidence" in self._columns.fields and not self.files.named_as_truth
        return replace(labels, role="results" if from_a_model else self._named_role)
