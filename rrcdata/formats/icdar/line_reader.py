"""Reading ic13, ic15, mlt and polygons: decide the dialect on a sample of the files, then read them in batches."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.labels import Labels, Role
from rrcdata.core.options import parse_options
from rrcdata.files.source import Source
from rrcdata.formats.contract import Reading, ReadRequest
from rrcdata.formats.icdar.centred_lines import are_centred, read_centred
from rrcdata.formats.icdar.line_boxes import as_rectangles, swapped
from rrcdata.formats.icdar.line_dialect import Columns, Habits, infer_columns
from rrcdata.formats.icdar.line_layout import decide_layout
from rrcdata.formats.icdar.line_manifest import Manifest, manifest_for_all, manifests_of, spec_of
from rrcdata.formats.icdar.line_options import LineOptions, RectangleOptions
from rrcdata.formats.icdar.line_rests import Divided, divide, finish
from rrcdata.formats.icdar.line_scanner import Scanned, Scanner
from rrcdata.formats.icdar.line_syntax import Syntax
from rrcdata.formats.parsing.fields import Origin
from rrcdata.formats.parsing.line_grammar import shows_confidences
from rrcdata.formats.parsing.picture_texts import PictureText, PictureTexts
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES

SAMPLE_FILES = 1000
SAMPLE_LINES = 500  # while the sample has fewer, it takes more files


class SampledFiles:
    """The label files of a source, and the sample of them on which its dialect is decided."""

    def __init__(self, source: Source, log: Log) -> None:
        self._log = log
        self.texts = PictureTexts(source, TEXT_SUFFIXES, log)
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
            count *= 4
        return None

    def __iter__(self) -> Iterator[PictureText]:
        return iter(self.sample if self.sample_is_whole else self.texts.read_all(self._log))


def read_lines(syntax: Syntax, request: ReadRequest[LineOptions], log: Log) -> Reading:
    manifests = [] if request.options.fields else manifests_of(request.source)
    manifest = manifest_for_all(request.source) if manifests else None
    if manifest and manifest.format == syntax.name:
        request = replace(request, options=_as_noted(request.options, manifest, log))
    files = SampledFiles(request.source, log)
    if not request.options.fields and are_centred([file.lines for file in files.sample]):
        return Reading(files.texts.wheres(), read_centred(request, files, files.texts.role, log))
    reader = LineReader(request, files, syntax, log)
    if manifest is None:
        _refuse_other_dialects(manifests, spec_of(syntax.name, reader.columns.fields, request.options))
    return Reading(files.texts.wheres(), reader.batches())


def _as_noted(options: LineOptions, manifest: Manifest, log: Log) -> LineOptions:
    """With what the manifest says, wherever the user has said nothing."""
    noted = parse_options(manifest.spec, type(options))
    values = noted.model_dump(include=noted.model_fields_set - options.model_fields_set - {"role"})
    cause = f"the lines were read as {manifest.spec}, as their manifest says"
    log.add("assumed-reading", Place(manifest.where), cause=cause, cure="Remove it if the files have been replaced.")
    return options.model_copy(update={"numbered": bool(options.numbered), **values})


def _refuse_other_dialects(manifests: list[Manifest], spec: str) -> None:
    """Of manifests that speak for only some of the files."""
    for manifest in manifests:
        if manifest.spec != spec:
            cause = f"some files are {manifest.spec}, as their manifest says, but together they read as {spec}"
            cure = "Read each folder by itself, or name the format and its option fields with --from."
            raise refusal("ambiguous-format", Place(manifest.where), cause=cause, cure=cure)


class LineReader:
    """Making one decides the dialect."""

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
        self.columns = self._decide_columns(sample)
        divided = divide(sample, syntax, self.columns, sample_log)
        self._habits = None if options.fields else Habits.of(divided.lines)
        self._sample = self._finish(divided, sample_log)

    def batches(self) -> Iterator[Labels]:
        if self._files.sample_is_whole:
            return self._with_true_points(iter([self._sample]))
        divided = (divide(scanned, self._syntax, self.columns, self._log) for scanned in self._scan_in_batches())
        return self._with_true_points(self._finish(each, self._log) for each in divided)

    def sample(self) -> Labels:
        """The files that the dialect was decided on, as they then read."""
        return next(self._with_true_points(iter([self._sample])))

    def _with_true_points(self, batches: Iterator[Labels]) -> Iterator[Labels]:
        options = self._request.options
        if not isinstance(options, RectangleOptions):
            return (swapped(batch, options) for batch in batches)
        header = self._layout.header
        stated = header and ("xywh" if header.has_sizes else "corners")
        return as_rectangles(batches, self._sample, options.box or stated or None, self._log)

    def _decide_confidence(self) -> bool:
        """Whether one follows the points of an outline, which can have any number of them."""
        header = self._layout.header
        if fields := self._request.options.fields or (header and header.fields):
            return fields.startswith("confidence")
        if self._named_role == "truth" or self._syntax.numbers:
            return False
        some = self._files.sample[:: len(self._files.sample) // 64 + 1]
        return shows_confidences([line for file in some for line in self._layout.bare(file, Log()).lines[:16]])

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

    def _scan(self, files: Iterable[PictureText], log: Log) -> Scanned:
        scanner = self._scanner(log)
        for file in files:
            scanner.add(self._layout.bare(file, log))
        return scanner.build()

    def _scan_in_batches(self) -> Iterator[Scanned]:
        scanner = self._scanner(self._log)
        for file in self._files:
            if self._request.is_full(scanner.pictures, scanner.regions):
                yield scanner.build()
                scanner = self._scanner(self._log)
            scanner.add(self._layout.bare(file, self._log))
        yield scanner.build()

    def _finish(self, divided: Divided, log: Log) -> Labels:
        labels = finish(divided, self._syntax, self._habits, log)
        from_a_model = "confidence" in self.columns.fields and not self._files.texts.named_as_truth
        return replace(labels, role="results" if from_a_model else self._named_role)
