"""`transform`: the steps for texts in their fixed order, and then the change of level."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import add
from typing import Literal, Unpack

from rrcdata.core import tracks
from rrcdata.core.boundary import public
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Place, misuse, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.source import StrPath
from rrcdata.pipeline.lasting_headers import with_headers
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.results import Changed, Input
from rrcdata.pipeline.runner import BatchOutcome, Job, run
from rrcdata.tools.transform.cutting import to_words
from rrcdata.tools.transform.joining import to_lines
from rrcdata.tools.transform.retexting import retexted
from rrcdata.tools.transform.steps import Case, Chinese, Form, Step, converting, normalizing, recasing, replacing

ToLevel = Literal["line", "word"]


@dataclass(frozen=True, kw_only=True)
class Transformed(Changed):
    """What `transform()` made. A step that was not asked for counts 0.

    Attributes:
        steps: The names of the steps that ran on the texts, in their order.
        to_level: The level that was asked for, or `None`.
        normalized: The number of texts that `normalize` changed.
        recased: The number of texts that `case` changed.
        converted: The number of texts that `chinese` changed.
        replaced: The number of texts that each pair of `replace` changed.
        changed_texts: The number of texts that differ after all those steps.
        joined_words: The number of words that were joined into lines.
        joined_lines: The number of lines that they became.
        cut_lines: The number of lines that were cut into words.
        cut_words: The number of words that they became.
        left_out_regions: The number of regions of other levels, which were neither joined nor cut.
        failed_regions: The number of regions that became do-not-care, or were dropped.

    Example:
        >>> lines = rrcdata.transform("gt", case="upper", to_level="line")
        >>> lines.recased, lines.joined_words, lines.joined_lines
        (3, 2, 1)
    """

    steps: tuple[str, ...]
    to_level: ToLevel | None
    normalized: int
    recased: int
    converted: int
    replaced: tuple[int, ...]
    changed_texts: int
    joined_words: int
    joined_lines: int
    cut_lines: int
    cut_words: int
    left_out_regions: int
    failed_regions: int


@dataclass
class _Counts:
    """Those of `Transformed` that add up over the batches, apart from the steps'."""

    changed_texts: int = 0
    joined_words: int = 0
    joined_lines: int = 0
    cut_lines: int = 0
    cut_words: int = 0
    left_out_regions: int = 0
    failed_regions: int = 0


@public
def transform(
    source: Input,
    destination: StrPath | None = None,
    *,
    normalize: Form | None = None,
    case: Case | None = None,
    chinese: Chinese | None = None,
    replace: Sequence[tuple[str, str]] = (),
    to_level: ToLevel | None = None,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Transformed:
    """Change the texts of some labels, join their words into lines, or cut their lines into words.

    The steps run in the order of the keywords below. A true text in a scene that becomes empty or `###` makes its
    region do-not-care, and such a prediction, crop or keyword is dropped.

    Args:
        source: The labels to change.
        destination: Where to write the copy, by default in the source's format. Without it, nothing is written.
        normalize: Brings the texts into this Unicode normal form.
        case: Puts the texts into small letters or into capitals.
        chinese: Converts Chinese characters to this form.
        replace: Pairs of a regular expression and its replacement, as `re.sub` takes them.
        to_level: Joins words into lines, or cuts lines into words.

    Returns:
        A `Transformed`, whose `dataset` is the changed copy.

    Example:
        >>> plain = rrcdata.transform("gt", case="lower", replace=[("[#-]", "")])
        >>> [region.text for region in plain.dataset["img_3"].regions]
        ['harbour', 'market', '0115', 'exit']
    """
    steps = []
    if normalize:
        steps.append(normalizing(normalize))
    if case:
        steps.append(recasing(case))
    if chinese:
        steps.append(converting(chinese))
    steps += [replacing(pattern, text) for pattern, text in replace]
    if not steps and not to_level:
        cure = "Give --normalize, --case, --chinese, --replace or --to-level."
        raise misuse("no change is asked for", f"{cure} `rrcdata convert` only changes the format.")
    operation = _Transforming(steps, to_level)
    sources = [(source, ReadOptions.of(reading, takes_unlabelled=True))]
    return run(Transformed, operation.apply, sources, Destination(destination, to_format, strict, force))


class _Transforming:
    """One run, which goes batch by batch."""

    def __init__(self, steps: list[Step], to_level: ToLevel | None) -> None:
        self.steps = steps
        self.to_level = to_level
        self.by_step = [0] * len(steps)
        self.counts = _Counts()

    def apply(self, job: Job) -> BatchOutcome:
        source = job.batches[0]
        if self.to_level == "word":
            _require_texts(source.profile)
        result = source.shown_as("transforming").map(lambda labels: self._transformed(labels, job))
        job.log.check()
        if self.counts.failed_regions and result.profile.ignored == result.profile.regions:
            job.log.add("nothing-left", cause="no readable region is left")
        if result.profile.pictures < source.profile.pictures:
            result = with_headers(result, source)
        details = {
            "steps": tuple(step.name for step in self.steps),
            "to_level": self.to_level,
            "normalized": sum(self._changed_by("normalize")),
            "recased": sum(self._changed_by("case")),
            "converted": sum(self._changed_by("chinese")),
            "replaced": self._changed_by("replace"),
        }
        return BatchOutcome(result, details | vars(self.counts))

    def _changed_by(self, name: str) -> tuple[int, ...]:
        return tuple(count for step, count in zip(self.steps, self.by_step, strict=True) if step.name == name)

    def _transformed(self, labels: Labels, job: Job) -> Labels:
        counts = self.counts
        erased = Texts.repeat(None, len(labels.regions))
        if self.steps:
            texts = retexted(labels, self.steps, job.log, spares_words=self.to_level == "line")
            labels = texts.labels
            erased = texts.erased
            self.by_step = list(map(add, self.by_step, texts.by_step))
            counts.changed_texts += texts.changed
            counts.failed_regions += texts.failed
        if self.to_level is None:
            return labels

        keeps_tracks = job.holds.extra is None or tracks.OWNER in job.holds.extra
        if self.to_level == "line":
            levelled = to_lines(labels, erased, job.log, keeps_tracks=keeps_tracks)
            counts.joined_words += levelled.used
            counts.joined_lines += levelled.made
        else:
            levelled = to_words(labels, job.log, keeps_tracks=keeps_tracks)
            counts.cut_lines += levelled.used
            counts.cut_words += levelled.made
        counts.left_out_regions += levelled.left_out
        counts.failed_regions += levelled.failed
        return levelled.labels


def _require_texts(profile: Profile) -> None:
    """Lines that state no level would pass for words."""
    if profile.regions > profile.ignored and not profile.texts and "word" not in profile.levels:
        cause = "the source has no texts, so nothing shows where its words end"
        cure = "Use labels with transcriptions. If the regions are words already, they need no --to-level."
        raise refusal("cannot-relevel", *map(Place, profile.paths[:1]), cause=cause, cure=cure)
