"""`compare`: every method under every protocol and lexicon."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Annotated, NamedTuple, Unpack

from rrcdata.api.measuring import (
    Measure,
    Predictions,
    ScoringKeywords,
    given_conditions,
    measures_of,
    optional_lexicon,
    reading_keywords,
    release_of,
)
from rrcdata.api.naming import named_lexicons, named_methods
from rrcdata.core.boundary import UNCHECKED, public
from rrcdata.core.findings import Finding, Log, RrcdataError, UsageError, misuse
from rrcdata.core.tracks import video_of
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, staged_together
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.results import Input
from rrcdata.scoring.comparison import Column, Comparison, judge
from rrcdata.scoring.empty_truth import check_something_scored
from rrcdata.scoring.loading import load_paired
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.predicted import predicted_pictures
from rrcdata.scoring.protocol import Unit
from rrcdata.scoring.running import Run
from rrcdata.scoring.significance import FEWEST_RESAMPLES, Resampling
from rrcdata.scoring.tables import table_writer
from rrcdata.tools.lexicon.results import LexiconInput

if TYPE_CHECKING:
    from rrcdata.tools.lexicon.word_lists import Lexicon

Methods = Annotated[Input | Sequence[Input] | Mapping[str, Input], UNCHECKED]
Lexicons = Annotated[LexiconInput | Sequence[LexiconInput | None] | Mapping[str, LexiconInput | None], UNCHECKED]


class _Heading(NamedTuple):
    """What one column of the table is to hold."""

    protocol: str
    lexicon: str | None
    measure: Measure


@public
def compare(
    truth: Input,
    *predictions: Methods,
    protocol: str | Sequence[str],
    lexicon: Lexicons | None = None,
    output: StrPath | Sequence[StrPath] | None = None,
    seed: int = 0,
    resamples: int = 10_000,
    gt_format: str | None = None,
    pred_format: str | Sequence[str] | None = None,
    strict: bool = False,
    force: bool = False,
    **shared: Unpack[ScoringKeywords],
) -> Comparison:
    """Score several methods, rank them, and say whether their differences could be chance.

    Every method is scored under each protocol and lexicon. The pictures are then drawn again and again at random, which
    shows how much the scores depend on the choice of pictures. That takes at least six of them.

    Args:
        truth: The true labels.
        *predictions: The methods. Each argument is a source, a string `"NAME=PATH"`, a list of those, or a mapping from
            names to sources. A path without a name is named after its file or folder.
        protocol: The rules to score by, as in `evaluate()`.
        lexicon: The lexicons to correct the texts with, named in the same way as the methods. `None` among them stands
            for no lexicon. A list or mapping always holds several lexicons, so words of your own need a name:
            `{"W": ["OPEN", "SALE"]}`.
        output: The `.csv`, `.md` or `.tex` files to write the table to.
        seed: Fixes the random draws, so that the same seed gives the same result.
        resamples: How often the pictures are drawn.

    Returns:
        A `Comparison`, with a row for each method, protocol and lexicon.

    Example:
        >>> table = rrcdata.compare("gt", {"Ours": "pred", "Baseline": "pred_b"}, protocol="e2e")
        >>> for row in table.rows:
        ...     print(row.rank, row.method, round(row.score, 3))
        1 Ours 0.71
        2 Baseline 0.6
    """
    if not FEWEST_RESAMPLES <= resamples <= 1_000_000:
        raise misuse(f"{resamples} resamples were asked for", f"Choose from {FEWEST_RESAMPLES} to 1000000.")
    outputs = [output] if isinstance(output, str | os.PathLike) else list(output or ())
    writers = list(map(table_writer, outputs))
    named = named_methods(predictions)
    sides = named.sides((truth, gt_format), pred_format)
    options = ReadOptions.of(reading_keywords(shared))
    lexicons = {name: optional_lexicon(each, options) for name, each in named_lexicons(lexicon).items()}
    has_lexicon = any(lexicons.values())
    plain = measures_of(protocol, given_conditions(shared), has_lexicon=has_lexicon)
    headings = _headings(plain, lexicons)

    log = Log()
    options = plain[0].conditions.applied_to(options)
    loaded = load_paired(sides, [each.protocol for each in plain], options, log, has_lexicon=has_lexicon)
    methods = predictions_by_name(named.sources, loaded.paired)
    columns = _scored(methods, headings, log)
    for column in columns:
        check_something_scored(column.first, truth, log)
    whole = loaded.paired[0]
    release = release_of(loaded.release, [column.first for column in columns], whole)
    result = judge(list(methods), columns, Resampling(resamples, seed), release, log)
    result = replace(result, gt_images=_units(whole, result.unit))
    log.check(strict=strict)

    read = origins([whole.truth, *(each.found for each in loaded.paired)])
    protected = chain(read, *(each.paths for each in lexicons.values() if each))
    with staged_together(outputs, log, single_file=True, force=force, strict=strict, sources=protected) as outs:
        for out, write in zip(outs, writers, strict=True):
            out.write(out.main, write(result))
    return replace(result, findings=log.findings, destinations=tuple(map(str, outputs)), _named=named.by_caller)


def _headings(plain: list[Measure], lexicons: dict[str | None, "Lexicon | None"]) -> list[_Heading]:
    """A protocol that reads no texts takes no lexicon, unless its signature has one. Nothing comes twice."""
    names = list(lexicons)
    headings = []
    for measure in plain:
        if measure.reads_texts or measure.conditions.lexicon:
            corrected = measure.under_lexicons(list(lexicons.values()))
            headings += [_Heading(measure.title, names[i], each) for i, each in corrected.items()]
        else:
            uncorrected = measure.without_lexicon()
            headings.append(_Heading(uncorrected.title, None, uncorrected))
    return list({(heading.protocol, heading.lexicon): heading for heading in headings}.values())


def _scored(methods: dict[str, Predictions], headings: list[_Heading], log: Log) -> list[Column]:
    """A detector has no texts, so its cells under the protocols that read texts stay empty."""
    measures = [heading.measure for heading in headings]
    detectors = _detectors(methods, measures)
    for name in detectors:
        cause = f"{name} has no texts, so it has no score under the protocols that read them"
        log.add("detection-only", *methods[name].paired.found.source_places, cause=cause)
    for unit in {measure.protocol.unit for measure in measures if measure.only_predicted}:
        # If they share no picture, the refusal must not blame the method that is scored first.
        predicted_pictures([method.paired for method in methods.values()], unit, Log())
    columns = []
    for protocol, lexicon, measure in headings:
        entered = [name for name in methods if name not in detectors or not measure.reads_texts]
        runs = {name: scored(name, methods[name], measure) for name in entered}
        columns.append(Column(protocol, lexicon, runs))
    log.extend(findings_of(methods))
    return columns


def _detectors(methods: dict[str, Predictions], measures: list[Measure]) -> list[str]:
    """None where a whole row or column would be empty. Scoring then refuses."""
    if len({measure.reads_texts for measure in measures}) < 2:
        return []
    regions = {name: method.paired.found.regions for name, method in methods.items()}
    detectors = [name for name, found in regions.items() if len(found) and not found.text.present.any()]
    return detectors if len(detectors) < len(methods) else []


def _units(paired: PairedLabels, unit: Unit) -> int:
    ids = paired.truth.pictures.id
    return len(ids.map(video_of).distinct() if unit == "video" else ids)


def predictions_by_name(names: Iterable[str], lined_up: list[PairedLabels]) -> dict[str, Predictions]:
    return {name: Predictions(paired, lined_up) for name, paired in zip(names, lined_up, strict=True)}


def scored(name: str, method: Predictions, measure: Measure) -> Run:
    try:
        return method.score(measure)
    except UsageError:
        raise
    except RrcdataError as error:
        raise RrcdataError(_of_method(error.findings, name)) from None


def findings_of(methods: dict[str, Predictions]) -> Iterable[Finding]:
    """What holds for all methods is said once, and the rest names its method. `evaluate` lists the corrections."""
    findings = chain.from_iterable(method.findings for method in methods.values())
    times = Counter(finding for finding in findings if finding.code != "lexicon-applied")
    yield from (finding for finding in times if times[finding] == len(methods))
    for name, method in methods.items():
        yield from _of_method((finding for finding in method.findings if 0 < times[finding] < len(methods)), name)


def _of_method(findings: Iterable[Finding], name: str) -> list[Finding]:
    return [replace(finding, cause=f"{finding.cause} (method {name})") for finding in findings]
