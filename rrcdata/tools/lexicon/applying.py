"""Correcting predictions with a lexicon."""

from dataclasses import dataclass
from typing import Literal, Unpack

from rrcdata.core.boundary import Count, public
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.files.source import StrPath
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.results import Changed, Input
from rrcdata.pipeline.runner import Outcome, run
from rrcdata.tools.lexicon.correction import correct
from rrcdata.tools.lexicon.results import LexiconInput
from rrcdata.tools.lexicon.word_lists import Lexicon, read_lexicon


@dataclass(frozen=True, kw_only=True)
class Corrected(Changed):
    replaced: int
    unmatched: int


@dataclass(frozen=True)
class Correction:
    lexicon: Lexicon
    max_distance: int | None
    unmatched: str
    skip_invalid: bool

    @property
    def description(self) -> str:
        if self.max_distance is None:
            return self.lexicon.name
        return f"{self.lexicon.name} (max_distance={self.max_distance}, unmatched={self.unmatched})"

    def apply(self, labels: Labels, log: Log, *, bare: bool = False, truth: Labels | None = None) -> Outcome:
        corrected, changes = correct(
            labels,
            self.lexicon,
            self.max_distance,
            self.unmatched,
            log,
            skip_invalid=self.skip_invalid,
            bare=bare,
            truth=truth,
        )
        return Outcome(corrected, changes)


@public
def apply(
    predictions: Input,
    destination: StrPath | None = None,
    *,
    lexicon: LexiconInput,
    max_distance: Count | None = None,
    unmatched: Literal["keep", "drop"] = "keep",
    bare: bool = False,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Corrected:
    """Replace each misread word by its nearest entry. Any text beyond `max_distance` is kept or dropped.

    A text that the lexicon has, in whatever case, stays as it is. One that it could not have held is not replaced.
    With `bare`, words lose their punctuation and a final 's, as word spotting wants them.
    """
    options = ReadOptions.of(reading, role="results")
    correction = Correction(read_lexicon(lexicon, options.encoding), max_distance, unmatched, options.skip_invalid)
    return run(
        Corrected,
        lambda job: correction.apply(job.sources[0], job.log, bare=bare),
        [(predictions, options)],
        Destination(destination, to_format, strict, force),
        protected=correction.lexicon.paths,
    )
