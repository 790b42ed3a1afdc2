"""`transform`: the steps for texts in their fixed order, and then the change of level."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Unpack

from rrcdata.core import tracks
from rrcdata.core.boundary import public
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
    """A step counts the texts that it changed, of every level. One that was not asked for counts 0."""

    normalized: int
    recased: int
    converted: int  # to Simplified or Traditional Chinese
    replaced: tuple[int, ...]  # by each replacement
    changed_texts: int  # that differ in the end
    joined_words: int
    joined_lines: int  # that those words became
    cut_lines: int
    cut_words: int  # that those lines became
    failed_regions: int  # that became do-not-care, or were dropped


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
    """Change the texts in the order of these arguments, and then join words into lines or cut lines into words.

    `replace` has pairs of a regular expression and a text, as `re.sub` takes them. Do-not-care regions stay so.
    A text that becomes empty or ### is do-not-care in the truth of scenes; a prediction, crop or keyword is dropped.
    A destination gets the result in the source's format, unless another is named.
    """
    steps: dict[str | int, Step] = {}
    if normalize:
        steps["normalized"] = normalizing(normalize)
    if case:
        steps["recased"] = recasing(case)
    if chinese:
        steps["converted"] = converting(chinese)
    for position, (pattern, text) in enumerate(replace):
        steps[position] = replacing(pattern, text)
    if not steps and not to_level:
        cure = (
            "Give --normalize, --case, --chinese, --replace or --to-level. `rrcdata convert` only changes the format."
        )
        raise misuse("no change is asked for", cure)
    return run(
        Transformed,
        lambda job: _transformed(job, steps, to_level),
        [(source, ReadOptions.of(reading, takes_unlabelled=True))],
        Destination(destination, to_format, strict, force),
    )


def _transformed(job: Job, steps: dict[str | int, Step], to_level: ToLevel | None) -> BatchOutcome:
    source = job.batches[0]
    if to_level == "word":
        _require_texts(source.profile)
    keeps_tracks = job.holds.extra is None or tracks.OWNER in job.holds.extra
    counts: Counter[str | int] = Counter()

    def transformed(labels: Labels) -> Labels:
        if steps:
            labels, by_step, changed, failed = retexted(labels, list(steps.values()), job.log)
            counts.update(dict(zip(steps, by_step, strict=True)), changed_texts=changed, failed_regions=failed)
        if to_level == "line":
            labels, words, lines, failed = to_lines(labels, job.log, keeps_tracks=keeps_tracks)
            counts.update(joined_words=words, joined_lines=lines, failed_regions=failed)
        elif to_level == "word":
            labels, lines, words, failed = to_words(labels, job.log, keeps_tracks=keeps_tracks)
            counts.update(cut_lines=lines, cut_words=words, failed_regions=failed)
        return labels

    result = source.shown_as("transforming").map(transformed)
    job.log.check()
    if counts["failed_regions"] and result.profile.ignored == result.profile.regions:
        job.log.add("nothing-left", cause="no readable region is left")
    if result.profile.pictures < source.profile.pictures:
        result = with_headers(result, source)
    named = {name: counts[name] for name in Transformed.__annotations__}
    return BatchOutcome(result, named | {"replaced": tuple(counts[key] for key in steps if isinstance(key, int))})


def _require_texts(profile: Profile) -> None:
    """Lines that state no level would pass for words."""
    if profile.regions > profile.ignored and not profile.texts and "word" not in profile.levels:
        cause = "the source has no texts, so nothing shows where its words end"
        cure = "Use labels with transcriptions. If the regions are words already, they need no --to-level."
        raise refusal("cannot-relevel", *map(Place, profile.paths[:1]), cause=cause, cure=cure)
