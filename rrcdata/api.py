"""The public functions that draw on several layers: scoring with lexicons and reports."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

from rrcdata.core.findings import Log, misuse
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, write_file
from rrcdata.formats.reading import Input, public
from rrcdata.scoring.contest import Contest
from rrcdata.scoring.evaluation import Evaluation, contests, run_all, score_of
from rrcdata.scoring.per_image import per_image_file
from rrcdata.scoring.table import resolve_protocol
from rrcdata.tools.correction import correct
from rrcdata.tools.word_lists import LexiconInput, read_lexicon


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
    strict: bool = False,
    force: bool = False,
) -> Evaluation:
    """Score predictions by one protocol or several. `per_image` names a .csv or .parquet file to write.

    With a `lexicon`, the texts are first corrected as by `lexicon.apply`.
    """
    protocols = [resolve_protocol(spec) for spec in ([protocol] if isinstance(protocol, str) else protocol)]
    if not protocols:
        raise misuse("no protocol was named", "`rrcdata protocols` lists them.")
    if lexicon is None and (max_distance is not None or unmatched != "keep"):
        raise misuse("--max-distance and --unmatched belong to --lexicon", "Name the lexicon too.")
    log = Log()
    sides = [(truth, gt_format), (predictions, pred_format)]
    (contest,) = contests(
        sides, [each for each, _ in protocols], log, encoding=encoding, skip_invalid=skip_invalid, images=images
    )
    gt, found, words = contest.truth, contest.found, None if lexicon is None else read_lexicon(lexicon, encoding)
    if words is not None:
        named = contest.found.with_pictures(id=contest.truth.pictures.id)  # strong lexicons go by the truth's names
        contest = Contest(contest.truth, correct(named, words, max_distance, unmatched, log)[0], contest.missing)
    runs = run_all(contest, protocols, log)
    log.check(strict=strict)
    if per_image is not None:
        sources = chain(origins(gt, found), words.paths if words else ())
        write_file(per_image, per_image_file(runs, per_image), log, force=force, sources=sources)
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
