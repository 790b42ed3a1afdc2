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
from rrcdata.tools.lexicon.reading import read_lexicon
from rrcdata.tools.lexicon.results import LexiconInput
from rrcdata.tools.lexicon.word_lists import Lexicon


@dataclass(frozen=True, kw_only=True)
class Corrected(Changed):
    """What `lexicon.apply()` made.

    Attributes:
        replaced: The number of texts that were changed.
        unmatched: The number of texts that had no entry within `max_distance`.

    Example:
        >>> corrected = rrcdata.lexicon.apply("pred", lexicon=rrcdata.lexicon.weak("gt"), max_distance=3)
        >>> corrected.replaced, corrected.unmatched
        (3, 2)
    """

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
    """Correct predictions with a lexicon, by replacing each misread word with its nearest entry.

    A text that the lexicon has, in whatever letter case, stays as it is. So does one that the lexicon could not have
    held, such as a price beside a list of English words.

    Args:
        predictions: What the method found.
        destination: Where to write the copy, by default in the source's format. Without it, nothing is written.
        lexicon: The words that a text may be.
        bare: Takes the punctuation and a final `'s` off each word, as the protocol `word-spotting` wants.

    Returns:
        A `Corrected`, whose `dataset` has the corrected predictions.

    Example:
        >>> word = rrcdata.Region.from_box(10, 20, 110, 60, "BAKFRY")
        >>> found = rrcdata.Dataset([rrcdata.Sample("door", [word])])
        >>> corrected = rrcdata.lexicon.apply(found, lexicon=["BAKERY", "OPEN"])
        >>> corrected.dataset["door"].regions[0].text
        'BAKERY'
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
