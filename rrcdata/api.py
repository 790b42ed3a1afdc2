"""The public functions that draw on several layers: those with a lexicon or a report as an option."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Literal

from rrcdata.core.findings import Log, misuse
from rrcdata.files.frames import measure
from rrcdata.files.locating import find_pictures
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, staged, write_file
from rrcdata.pipeline.reading import Input, load, public
from rrcdata.scoring.evaluation import Evaluation, load_paired, run_all, score_of
from rrcdata.scoring.per_image import per_image_file
from rrcdata.scoring.registry import resolve_protocol
from rrcdata.tools.lexicon.correction import correct
from rrcdata.tools.lexicon.word_lists import LexiconInput, read_lexicon
from rrcdata.tools.summary import Summary, summarise


@public
def evaluate(
    truth: Input,
    predictions: Input,
    *,
    protocol: str | Sequence[str],
    gt_format: str | None = None,
    pred_format: str | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    lexicon: LexiconInput | None = None,
    max_distance: int | None = None,
    unmatched: Literal["keep", "drop"] = "keep",
    images: StrPath | None = None,
    per_image: StrPath | None = None,
    report: StrPath | None = None,
    report_limit: int = 200,
    strict: bool = False,
    force: bool = False,
) -> Evaluation:
    """Score predictions by one protocol or several. `per_image` names a .csv or .parquet file to write.

    `report` names an HTML file, which shows the `report_limit` worst pictures under the first protocol.
    With a `lexicon`, the texts are first corrected as by `lexicon.apply`.
    """
    protocols = [resolve_protocol(spec) for spec in ([protocol] if isinstance(protocol, str) else protocol)]
    if not protocols:
        raise misuse("no protocol was named", "`rrcdata protocols` lists them.")
    if lexicon is None and (max_distance is not None or unmatched != "keep"):
        raise misuse("--max-distance and --unmatched belong to --lexicon", "Name the lexicon too.")
    log = Log()
    sides = [(truth, gt_format), (predictions, pred_format)]
    (paired,) = load_paired(
        sides, [each for each, _ in protocols], log, encoding=encoding, skip_invalid=skip_invalid, images=images
    )
    gt, found, words = paired.truth, paired.found, None if lexicon is None else read_lexicon(lexicon, encoding)
    paired_for = dict.fromkeys((False, True), paired)  # by whether the protocol wants words without punctuation
    if words is not None:
        named = paired.found.with_pictures(id=paired.truth.pictures.id)  # strong lexicons go by the truth's names
        for i, bare in enumerate(dict.fromkeys(each.bare_words for each, _ in protocols)):
            own = Log() if i else log
            corrected, _ = correct(
                named, words, max_distance, unmatched, own, skip_invalid=skip_invalid, bare=bare, truth=gt
            )
            paired_for[bare] = replace(paired, found=corrected)
    runs = run_all([(paired_for[each.bare_words], each, options) for each, options in protocols], log)
    log.check(strict=strict)
    sources = [*origins(gt, found), *(words.paths if words else ())] if per_image or report else []
    with ExitStack() as files:  # both or neither
        outputs = [
            files.enter_context(staged(path, log, single_file=True, force=force, strict=strict, sources=sources))
            if path
            else None
            for path in (per_image, report)
        ]
        if outputs[0]:
            outputs[0].write(outputs[0].main, per_image_file(runs, outputs[0].main))
        if outputs[1]:
            from rrcdata.viewer.results import results_page

            outputs[1].write(outputs[1].main, results_page(runs, images, report_limit, log))
    limit = "" if max_distance is None else f" (max_distance={max_distance}, unmatched={unmatched})"
    scores = tuple(map(score_of, runs))
    return Evaluation(
        findings=log.findings,
        signature=scores[0].signature,
        metrics=scores[0].metrics,
        results=scores,
        gt_format=gt.format,
        pred_format=found.format,
        lexicon=None if words is None else words.name + limit,
    )


@public
def info(
    source: Input,
    *,
    from_format: str | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    images: StrPath | None = None,
    report: StrPath | None = None,
    force: bool = False,
) -> Summary:
    """Count what a dataset holds. `report` names an HTML file with plots."""
    log = Log()
    labels = load(source, log, from_format, encoding, skip_invalid=skip_invalid, images=images)
    if images is not None:
        labels = measure(find_pictures(labels, log), log)
    summary = summarise(labels, log)
    if report is not None:
        from rrcdata.viewer.statistics import statistics_page

        write_file(report, statistics_page(labels, summary), log, force=force, sources=origins(labels))
    return summary
