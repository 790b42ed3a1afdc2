"""`evaluate`, with its lexicon and its report. Those are imported on use, so that a plain score starts sooner."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack

from rrcdata.core.boundary import Count, public
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, staged_together
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.results import Input
from rrcdata.scoring.conditions import Conditions, conditions_in
from rrcdata.scoring.evaluation import Evaluation, check_something_scored, load_paired, run_all, score_of
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.per_image import per_image_file
from rrcdata.scoring.protocol import Protocol
from rrcdata.scoring.registry import resolve_protocol
from rrcdata.scoring.running import Run
from rrcdata.tools.lexicon.results import LexiconInput

if TYPE_CHECKING:
    from rrcdata.tools.lexicon.applying import Correction


@public
def evaluate(
    truth: Input,
    predictions: Input,
    *,
    protocol: str | Sequence[str],
    gt_format: str | None = None,
    pred_format: str | None = None,
    lexicon: LexiconInput | None = None,
    max_distance: Count | None = None,
    unmatched: Literal["keep", "drop"] = "keep",
    per_image: StrPath | None = None,
    report: StrPath | None = None,
    report_limit: Count = 200,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> Evaluation:
    """Score predictions by one protocol or several. `per_image` names a .csv or .parquet file to write.

    `report` names an HTML file, which shows the `report_limit` worst pictures under the first protocol.
    With a `lexicon`, the texts are first corrected as by `lexicon.apply`.
    """
    specs = [protocol] if isinstance(protocol, str) else protocol
    chosen = _resolved(specs)
    protocols = [each for each, _ in chosen]
    options = ReadOptions.of(reading)
    dropping = unmatched if unmatched != "keep" else None
    conditions = conditions_in(specs, Conditions.of(options, max_distance=max_distance, unmatched=dropping))
    options = conditions.applied_to(options)
    correction = _correction(lexicon, conditions, options)
    if correction:
        conditions = conditions.with_lexicon(correction.digest)

    log = Log()
    (paired,) = load_paired([(truth, gt_format), (predictions, pred_format)], protocols, options, log)
    to_score = _corrected(paired, correction, protocols, log)
    runs = run_all([(labels, *each) for labels, each in zip(to_score, chosen, strict=True)], conditions, log)
    for finished in runs:
        check_something_scored(finished, truth, log)
    log.check(strict=strict)

    sources = chain(origins([paired.truth, paired.found]), correction.lexicon.paths if correction else ())
    _Files(per_image, report, report_limit, strict, force).write(runs, sources, options, log)
    scores = tuple(map(score_of, runs))
    return Evaluation(
        findings=log.findings,
        signature=scores[0].signature,
        metrics=scores[0].metrics,
        results=scores,
        gt_format=paired.truth.format,
        pred_format=paired.found.format,
        lexicon=correction.description if correction else None,
    )


def _resolved(specs: Sequence[str]) -> list[tuple[Protocol[Any], Any]]:
    if not specs:
        raise misuse("no protocol was named", "`rrcdata protocols` lists them.")
    return list(map(resolve_protocol, specs))


def _correction(lexicon: LexiconInput | None, conditions: Conditions, options: ReadOptions) -> "Correction | None":
    """Refuses a signature's lexicon that is absent, or another."""
    if lexicon is None:
        if conditions.lexicon:
            cause = f"the signature is of a score with the lexicon {conditions.lexicon}, and none is named"
            raise misuse(cause, "Name that lexicon's file with --lexicon.")
        if conditions.max_distance is not None or conditions.unmatched == "drop":
            raise misuse("--max-distance and --unmatched belong to --lexicon", "Name the lexicon too.")
        return None
    from rrcdata.tools.lexicon.applying import Correction
    from rrcdata.tools.lexicon.word_lists import read_lexicon

    words = read_lexicon(lexicon, options.encoding)
    correction = Correction(words, conditions.max_distance, conditions.unmatched or "keep", options.skip_invalid)
    if conditions.lexicon and conditions.lexicon != correction.digest:
        cause = (
            f"the signature is of a score with the lexicon {conditions.lexicon}, and this one is {correction.digest}"
        )
        cure = "Name the same words in the same order, or take lexicon= out of the signature to get another score."
        raise refusal("cannot-score", Place(words.name), cause=cause, cure=cure)
    return correction


def _corrected(
    paired: PairedLabels, correction: "Correction | None", protocols: list[Protocol[Any]], log: Log
) -> list[PairedLabels]:
    """What each protocol scores. Some want the words without their punctuation."""
    if correction is None:
        return [paired] * len(protocols)
    named = paired.found.with_pictures(id=paired.truth.pictures.id)  # strong lexicons go by the truth's names
    corrected: dict[bool, PairedLabels] = {}
    for bare in dict.fromkeys(protocol.bare_words for protocol in protocols):
        own_log = Log() if corrected else log  # the changes are reported once
        corrected[bare] = replace(paired, found=correction.apply(named, own_log, bare=bare, truth=paired.truth).labels)
    return [corrected[protocol.bare_words] for protocol in protocols]


class _Files(NamedTuple):
    """What an evaluation writes: both files, or neither."""

    per_image: StrPath | None
    report: StrPath | None
    report_limit: int
    strict: bool
    force: bool

    def write(self, runs: list[Run], sources: Iterable[str], options: ReadOptions, log: Log) -> None:
        if not self.per_image and not self.report:
            return
        paths = [path for path in (self.per_image, self.report) if path]
        with staged_together(
            paths, log, single_file=True, force=self.force, strict=self.strict, sources=sources
        ) as outs:
            if self.per_image:
                table = outs[0]
                table.write(table.main, per_image_file(runs, table.main))
            if self.report:
                from rrcdata.viewer.results import results_page

                page = outs[-1]
                page.write(page.main, results_page(runs, self.report_limit, log, has_images=bool(options.images)))
