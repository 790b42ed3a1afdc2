"""What `evaluate` and `compare` share: a way of scoring with all its conditions, and one method under several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, cast

from rrcdata.core.boundary import Confidence, Count
from rrcdata.core.findings import Finding, Log, Place, misuse, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import as_list, parse_options, signature, spell
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.releases.status import ReleaseStatus
from rrcdata.scoring.conditions import Conditions, conditions_of, without_level
from rrcdata.scoring.confidence import confident
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.predicted import predicted_pictures
from rrcdata.scoring.protocol import Protocol, Unit
from rrcdata.scoring.registry import resolve_protocol
from rrcdata.scoring.running import Run, run_under
from rrcdata.scoring.word_by_word import word_by_word
from rrcdata.tools.lexicon.results import LexiconInput

if TYPE_CHECKING:
    from rrcdata.tools.lexicon.applying import Correction
    from rrcdata.tools.lexicon.word_lists import Lexicon


class ScoringKeywords(ReadingKeywords, total=False):
    """What every function that scores takes."""

    min_confidence: Confidence | None
    only_predicted: bool
    max_distance: Count | None
    unmatched: Literal["keep", "drop"]


def reading_keywords(keywords: ScoringKeywords) -> ReadingKeywords:
    """Without those that are only about the score."""
    scoring = ScoringKeywords.__optional_keys__ - ReadingKeywords.__optional_keys__
    return cast("ReadingKeywords", {name: value for name, value in keywords.items() if name not in scoring})


def given_conditions(keywords: ScoringKeywords) -> Conditions:
    return Conditions.of(
        ReadOptions.of(reading_keywords(keywords)),
        keywords.get("max_distance"),
        keywords.get("unmatched", "keep"),
        keywords.get("min_confidence"),
        keywords.get("only_predicted", False),
    )


@dataclass(frozen=True)
class Measure:
    """All that one signature spells out, with the lexicon itself."""

    protocol: Protocol[Any]
    options: Any
    conditions: Conditions
    correction: "Correction | None" = None

    @property
    def reads_texts(self) -> bool:
        return self.protocol.reads_texts(self.options)

    @property
    def only_predicted(self) -> bool:
        """Total-Text's scripts do this by themselves, so their protocols have an option of their own for it."""
        return bool(self.conditions.only_predicted or getattr(self.options, "skip_missing", False))

    @property
    def title(self) -> str:
        """The protocol's name, with only those options that are not at their defaults."""
        chosen = self.options.model_dump(exclude_defaults=True)
        chosen |= self.conditions.model_dump(exclude={"lexicon", "skip_invalid"}, exclude_none=True)
        spelled = ",".join(f"{key}={spell(value)}" for key, value in chosen.items())
        return f"{self.protocol.name}:{spelled}" if spelled else self.protocol.name

    def without_lexicon(self) -> "Measure":
        return replace(self, conditions=self.conditions.without_lexicon(), correction=None)

    def corrected_by(self, lexicon: "Lexicon") -> "Measure":
        from rrcdata.tools.lexicon.applying import Correction  # on use, so that a plain score starts sooner

        given = self.conditions
        correction = Correction(lexicon, given.max_distance, given.unmatched or "keep", bool(given.skip_invalid))
        return replace(self, conditions=given.with_lexicon(lexicon.digest), correction=correction)

    def under_lexicons(self, lexicons: Sequence["Lexicon | None"]) -> dict[int, "Measure"]:
        """This measure under each lexicon, by its position. A signature that has a lexicon takes only that one."""
        measures = {i: self.corrected_by(each) if each else self.without_lexicon() for i, each in enumerate(lexicons)}
        wanted = self.conditions.lexicon
        if not wanted:
            return measures
        if fitting := {i: each for i, each in measures.items() if each.conditions.lexicon == wanted}:
            return fitting
        cause = f"the signature is of a score with the lexicon {wanted}"
        others = [
            Place(each.correction.lexicon.name, detail=f"this one is {each.conditions.lexicon}")
            for each in measures.values()
            if each.correction
        ]
        if not others:
            raise misuse(f"{cause}, and none is named", "Name that lexicon's file with --lexicon.")
        cure = "Name the same words in the same order, or take lexicon= out of the signature to get another score."
        raise refusal("cannot-score", *others, cause=f"{cause}, and another is named", cure=cure)


def optional_lexicon(lexicon: LexiconInput | None, options: ReadOptions) -> "Lexicon | None":
    if lexicon is None:
        return None
    from rrcdata.tools.lexicon.reading import read_lexicon  # on use, so that a plain score starts sooner

    return read_lexicon(lexicon, options.encoding)


def measures_of(protocols: str | Sequence[str], given: Conditions, *, has_lexicon: bool) -> list[Measure]:
    specs = as_list(protocols)
    if not specs:
        raise misuse("no protocol was named", "`rrcdata protocols` lists them.")
    resolved = list(map(resolve_protocol, specs))
    # A protocol's own level holds for it alone, so that one run can score several.
    shared = [
        without_level(spec) if each.sees_all_levels else spec for spec, (each, _) in zip(specs, resolved, strict=True)
    ]
    measures = []
    for (protocol, options), conditions in zip(resolved, conditions_of(shared, given), strict=True):
        has_limits = conditions.max_distance is not None or conditions.unmatched == "drop"
        if has_limits and not has_lexicon and not conditions.lexicon:
            raise misuse("--max-distance and --unmatched belong to --lexicon", "Name the lexicon too.")
        if protocol.sees_all_levels and conditions.level:
            options = _at_given_level(protocol, options, conditions)
        measures.append(Measure(protocol, options, conditions))
    return measures


def _at_given_level(protocol: Protocol[Any], options: Any, conditions: Conditions) -> Any:
    """`--level` sets the protocol's own option. Refuses if that was given another value."""
    if "level" in options.model_fields_set:
        conditions.joined(Conditions.model_construct(level=options.level))
    spelled = signature(protocol.name, options.model_copy(update={"level": conditions.level}))
    return parse_options(spelled, protocol.options)


def release_of(truth: ReleaseStatus | None, runs: Sequence[Run], whole: PairedLabels) -> ReleaseStatus | None:
    """The truth's status, which is `whole` only if every run was on all its pictures."""
    scored = min(len(run.paired.truth.pictures) for run in runs)
    total = len(whole.truth.pictures)
    if truth is None or scored == total:
        return truth
    sentence = f"{str(truth).replace(', whole', ', part', 1)}; only {scored} of {total} pictures were scored"
    return ReleaseStatus(truth.name, "changed" if truth.status == "changed" else "part", sentence)


def _corrected(paired: PairedLabels, correction: "Correction", protocol: Protocol[Any], log: Log) -> PairedLabels:
    def correct(found: Labels) -> Labels:
        return correction.apply(found, log, bare=protocol.bare_words, truth=paired.truth).labels

    named = paired.found.with_pictures(id=paired.truth.pictures.id)  # strong lexicons go by those names
    by_words = protocol.kind == "text" and not any(" " in entry for entry in correction.lexicon.originals())
    return replace(paired, found=word_by_word(named, correct) if by_words else correct(named))


class Predictions:
    """One method's predictions. They are thinned and corrected once for all the measures that want them alike."""

    def __init__(self, paired: PairedLabels, all_methods: Sequence[PairedLabels] = ()) -> None:
        """In a comparison, only those pictures count as predicted that `all_methods` have a result for."""
        self.paired = paired
        self._all_methods = all_methods or [paired]
        self._prepared: dict[tuple[Conditions, object, Unit | None, bool], PairedLabels] = {}
        self._findings: dict[Finding, None] = {}  # said once, however many measures meet them

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings)

    def score(self, measure: Measure) -> Run:
        paired = self._prepare(measure)
        conditions = measure.conditions
        if not measure.reads_texts and conditions.unmatched != "drop":
            conditions = conditions.without_lexicon()
        if measure.protocol.sees_all_levels:  # its options spell the level
            conditions = conditions.model_copy(update={"level": None})
        log = Log()
        finished = run_under(paired, measure.protocol, measure.options, conditions, log)
        self._note(log)
        return finished

    def _prepare(self, measure: Measure) -> PairedLabels:
        conditions = measure.conditions
        bare = measure.protocol.bare_words and measure.correction is not None
        choose = measure.protocol.choose_level
        level = (choose, measure.options.level) if choose else None
        unit = measure.protocol.unit if measure.only_predicted else None
        if (conditions, level, unit, bare) not in self._prepared:
            log = Log()
            paired = self.paired
            if unit:
                paired = paired.keep_pictures(predicted_pictures(self._all_methods, unit, log))
            paired = choose(paired, measure.options.level, log) if choose else paired
            paired = confident(paired, conditions.min_confidence, log, of_texts=measure.protocol.kind == "text")
            if measure.correction:
                paired = _corrected(paired, measure.correction, measure.protocol, log)
            if (conditions, level, unit, not bare) not in self._prepared:  # or the same changes would be counted twice
                self._note(log)
            self._prepared[conditions, level, unit, bare] = paired
        return self._prepared[conditions, level, unit, bare]

    def _note(self, log: Log) -> None:
        self._findings |= dict.fromkeys(log.findings)
