"""Reading ic13, ic15, mlt and polygons: decide the dialect on a sample of the files, then read them in batches."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.labels import Labels, Role
from rrcdata.core.options import parse_options
from rrcdata.core.sampling import spread_sample
from rrcdata.files.source import Source
from rrcdata.formats.contract import Reading, ReadRequest
from rrcdata.formats.icdar.centred_lines import are_centred, read_centred
from rrcdata.formats.icdar.line_boxes import as_rectangles, swapped
from rrcdata.formats.icdar.line_dialect import Columns, Habits, infer_columns
from rrcdata.formats.icdar.line_layout import decide_layout
from rrcdata.formats.icdar.line_manifest import Claims, Manifest, claims_on
from rrcdata.formats.icdar.line_options import LineOptions, RectangleOptions
from rrcdata.formats.icdar.line_rests import Divided, divide, finish
from rrcdata.formats.icdar.line_scanner import Scanned, Scanner
from rrcdata.formats.icdar.line_syntax import Syntax
from rrcdata.formats.icdar.rctw_files import is_named_as_rctw_result
from rrcdata.formats.parsing.field_inference import Origin
from rrcdata.formats.parsing.line_grammar import shows_confidences
from rrcdata.formats.parsing.picture_texts import PictureText, PictureTexts, TextBlock
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES

SAMPLE_FILES = 1000
SAMPLE_LINES = 500  # while the sample has fewer, it takes more files
_SAMPLE_GROWTH = 4  # how many times more
_CONFIDENCE_FILES = 64  # of the sample, in which a confidence after an outline is looked for
_CONFIDENCE_LINES = 16  # of each of those
_COMPARED_DECIMALS = 6  # a width is a difference, and not exact


class SampledFiles:
    """The label files of a source, and the sample of them on which its dialect is decided."""

    def __init__(self, source: Source, log: Log, left_out: Collection[str] = ()) -> None:
        self._log = log
        self.texts = PictureTexts(source, TEXT_SUFFIXES, log, left_out)
        partial_sample = self._partial_sample()
        self.sample_is_whole = partial_sample is None
        self.sample = partial_sample or list(self.texts.read_all(log))

    def _partial_sample(self) -> list[PictureText] | None:
        """None if a sample would take all the files."""
        count = SAMPLE_FILES
        while count < len(self.texts.names):
            sample = list(self.texts.read(self.texts.spread(count), Log()))
            if sum(len(file.lines) - file.lines.count("") for file in sample) >= SAMPLE_LINES:
                return sample
            count *= _SAMPLE_GROWTH
        return None

    def __iter__(self) -> Iterator[PictureText]:
        return iter(self.sample if self.sample_is_whole else self.texts.read_all(self._log))

    def blocks(self, most: int) -> Iterable[TextBlock]:
        return [TextBlock.of(self.sample)] if self.sample_is_whole else self.texts.blocks(most, self._log)


def read_lines(syntax: Syntax, request: ReadRequest[LineOptions], log: Log) -> Reading:
    claims = claims_on(request.source)
    files = SampledFiles(request.source, log)
    return Reading(files.texts.wheres(), _batches(syntax, request, claims, files, log))


def _batches(
    syntax: Syntax, request: ReadRequest[LineOptions], claims: Claims, files: SampledFiles, log: Log
) -> Iterable[Labels]:
    settled = claims.settled
    if settled and settled.syntax == syntax:
        cause = f"the manifest says that the lines were written as {settled.spec}"
        log.add("assumed-reading", Place(settled.where), cause=cause, cure="Options of --from overrule it.")
        return LineReader(_as_noted(request, settled), files, syntax, log).batches()
    if not request.options.fields:
        _refuse_rctw_results(files)
        if are_centred([file.lines for file in files.sample]):
            return read_centred(request, files, files.texts.role, log)
    reader = LineReader(request, files, syntax, log)
    for manifest, names in claims.files.items():
        if request.options.fields and manifest.syntax != syntax:
            continue  # the user has overruled all of it
        # Files were changed or added since. The manifest then decides nothing, but it must not be contradicted.
        claimed = list(files.texts.read(names[:SAMPLE_FILES], Log()))
        as_written = LineReader(_as_noted(request, manifest), files, manifest.syntax, Log())
        if contents(reader.read(claimed)) != contents(as_written.read(claimed)):
            _report_contradiction(manifest, log)
    return reader.batches()


def _report_contradiction(manifest: Manifest, log: Log) -> None:
    cause = f"the manifest says {manifest.spec}, but not all the files are the ones that were written so"
    cure = f"If they are all like that, add --from {manifest.spec}. If they were replaced, remove the manifest."
    log.add("ambiguous-format", Place(manifest.where), cause=cause, cure=f"{cure} Keep other files apart.")


def _refuse_rctw_results(files: SampledFiles) -> None:
    """Only their names say whether 0.5 is a confidence or a text, and those names are not their pictures'."""
    for file in files.sample:
        if is_named_as_rctw_result(file.name):
            cause = "the file is named as RCTW-17's results are"
            cure = "Read it with --from rctw."
            raise refusal("unrecognised", Place(file.where), cause=cause, cure=cure)


def _as_noted(request: ReadRequest[LineOptions], manifest: Manifest) -> ReadRequest[LineOptions]:
    """With what the manifest says, wherever the user has said nothing."""
    noted = parse_options(manifest.spec, manifest.syntax.options)
    given = request.options.model_dump(exclude_unset=True, exclude_none=True)
    return replace(request, options=noted.model_copy(update={"numbered": False, **given}))


def contents(labels: Labels) -> list[list[tuple[Any, ...]]]:
    """What the regions of each picture say, by which two readings are compared."""
    regions = labels.regions
    points = regions.shapes.moved(regions.shapes.xy.round(_COMPARED_DECIMALS)).flat()
    columns = (regions.text, regions.confidence, regions.script, regions.ignore.tolist())
    return labels.grouped(list(zip(points, *columns, strict=True)))


class LineReader:
    """Reads a source's lines of points. It decides their dialect when it is made."""

    def __init__(self, request: ReadRequest[LineOptions], files: SampledFiles, syntax: Syntax, log: Log) -> None:
        options = request.options
        self._request = request
        self._files = files
        self._syntax = syntax
        self._log = log
        self._named_role: Role = options.role or files.texts.role
        self._layout = decide_layout(files.sample, options, log)
        self._expects_confidence = self._decide_confidence()

        sample_log = log if files.sample_is_whole else Log()  # or its files would be reported twice
        sample = self._scan(files.sample, sample_log)
        self._columns = self._decide_columns(sample)
        divided = divide(sample, syntax, self._columns, sample_log)
        self._habits = None if options.fields else Habits.of(divided.lines)
        self._sample = self._finish(divided, sample_log)

    def batches(self) -> Iterator[Labels]:
        if self._files.sample_is_whole:
            return self._with_true_points([self._sample], self._log)
        bare = (self._layout.bare_block(block, self._log) for block in self._files.blocks(self._request.batch_size))
        scanned = self._scanner(self._log).batches(bare, self._request.is_full)
        batches = (self._labels(lines, self._log) for lines in scanned)
        return self._with_true_points(batches, self._log)

    def sample(self) -> Labels:
        """The files that the dialect was decided on, as they then read."""
        return next(self._with_true_points([self._sample], self._log))

    def read(self, files: Sequence[PictureText]) -> Labels:
        """Some of the files, without a word on their faults."""
        log = Log()
        return next(self._with_true_points([self._labels(self._scan(files, log), log)], log))

    def _labels(self, scanned: Scanned, log: Log) -> Labels:
        return self._finish(divide(scanned, self._syntax, self._columns, log), log)

    def _with_true_points(self, batches: Iterable[Labels], log: Log) -> Iterator[Labels]:
        options = self._request.options
        if not isinstance(options, RectangleOptions):
            return (swapped(batch, options) for batch in batches)
        box = options.box
        if box is None and self._layout.header:
            box = "xywh" if self._layout.header.has_sizes else "corners"
        return as_rectangles(batches, self._sample, box, log)

    def _decide_confidence(self) -> bool:
        """Whether one follows the points of an outline, which can have any number of them."""
        header = self._layout.header
        if fields := self._request.options.fields or (header and header.fields):
            return fields.startswith("confidence")
        if self._named_role == "truth" or self._syntax.numbers:
            return False
        files = [self._layout.bare(file, Log()) for file in spread_sample(self._files.sample, _CONFIDENCE_FILES)]
        return shows_confidences([line for file in files for line in file.lines[:_CONFIDENCE_LINES]])

    def _decide_columns(self, sample: Scanned) -> Columns:
        options = self._request.options
        if options.fields:
            return Columns(options.fields)
        files = self._files
        origin = Origin(self._named_role, files.texts.named_as_truth, given_as_truth=options.role == "truth")
        return infer_columns(sample, self._syntax, self._layout, origin, self._log, is_whole=files.sample_is_whole)

    def _scanner(self, log: Log) -> Scanner:
        guessing = self._request.options.fields is None
        syntax = replace(self._syntax, numbered=self._layout.numbered)
        return Scanner(syntax, log, guessing=guessing, expects_confidence=self._expects_confidence)

    def _scan(self, files: Sequence[PictureText], log: Log) -> Scanned:
        return self._scanner(log).whole(self._layout.bare_block(TextBlock.of(files), log))

    def _finish(self, divided: Divided, log: Log) -> Labels:
        labels = finish(divided, self._syntax, self._habits, log)
        from_a_model = "confidence" in self._columns.fields and not self._files.texts.named_as_truth
        return replace(labels, role="results" if from_a_model else self._named_role)
