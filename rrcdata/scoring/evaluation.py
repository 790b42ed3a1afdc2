"""The result of scoring, and the loading of both sides."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rrcdata.core.findings import NOT_JSON, Finding, Log, Result, RrcdataError, UsageError, misuse
from rrcdata.core.labels import Labels, Role
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input
from rrcdata.scoring.pairing import PairedLabels, line_up
from rrcdata.scoring.per_image import per_image_rows
from rrcdata.scoring.protocol import Protocol
from rrcdata.scoring.protocols.pixels import line_up_masks
from rrcdata.scoring.running import Run, run

Side = tuple[Input, str | None]  # a source and its format


@dataclass(frozen=True)
class Score:
    """One protocol's result. `signature` has every option spelled out, and can be given as the protocol."""

    signature: str
    metrics: dict[str, float]
    _run: Run = field(repr=False, compare=False, metadata=NOT_JSON)

    def per_image(self) -> list[dict[str, Any]]:
        """A row for each picture: its id, its own figures, and the counts that add up to `metrics`."""
        return per_image_rows(self._run)

    def matches(self) -> list[tuple[str, int, int, bool]]:
        """Each match as (picture id, position in the truth, position in the predictions, text or script is right).

        Positions do not count characters that accompany words.
        """
        truth = self._run.paired.truth
        found = self._run.paired.found
        word, detection, correct = self._run.tally.matches
        picture = truth.owner[word]
        columns = truth.pictures.id[picture], word - truth.offsets[picture], detection - found.offsets[picture], correct
        return list(zip(*(column.tolist() for column in columns), strict=True))


@dataclass(frozen=True, kw_only=True)
class Evaluation(Result):
    """`results` has one Score per protocol; `signature` and `metrics` repeat the first one's."""

    signature: str
    metrics: dict[str, float]
    results: tuple[Score, ...]
    gt_format: str | None
    pred_format: str | None
    lexicon: str | None  # what the predicted texts were corrected with


def load_paired(
    sides: Sequence[Side], protocols: Sequence[Protocol[Any]], options: ReadOptions, log: Log
) -> list[PairedLabels]:
    """The first side is the truth. Each of the others is lined up against it."""
    of_masks = [protocol.kind == "pixels" for protocol in protocols]
    truth, *found = _load_sides(sides[:1] if any(of_masks) else sides, options, log)
    if not any(of_masks):
        try:
            return [line_up(truth, each, log) for each in found]
        except RrcdataError as error:
            raise RrcdataError(_with_flag(error.findings, "--pred-from")) from None
    paths = [source for source, _ in sides[1:] if isinstance(source, str | os.PathLike)]
    if not all(of_masks) or len(paths) < len(sides) - 1:
        raise misuse("pixels scores a folder or zip of mask pictures, unlike the other protocols", "Run it by itself.")
    return [line_up_masks(truth, path, options.images, log) for path in paths]


def run_all(jobs: Sequence[tuple[PairedLabels, Protocol[Any], Any]], log: Log) -> list[Run]:
    logs = [Log() for _ in jobs]
    runs = [run(*job, own) for job, own in zip(jobs, logs, strict=True)]
    log.extend(dict.fromkeys(finding for own in logs for finding in own.findings))  # said once, not per protocol
    return runs


def score_of(finished: Run) -> Score:
    return Score(finished.signature, finished.metrics, finished)


def _load_sides(sides: Sequence[Side], options: ReadOptions, log: Log) -> list[Labels]:
    """The truth, then each set of predictions. The faults of all are reported together."""
    loaded = []
    for position, (source, format) in enumerate(sides):
        role: Role = "results" if position else "truth"
        reading = Log()
        try:
            loaded.append(load(source, replace(options, from_format=format, role=role), reading))
            _pass_on(reading.findings, role, log)
        except UsageError:
            raise
        except RrcdataError as error:
            log.extend(_with_flag(error.findings, "--pred-from" if position else "--gt-from"))
    log.check()
    return loaded


def _with_flag(findings: Iterable[Finding], flag: str) -> list[Finding]:
    return [replace(finding, cure=finding.cure.replace("--from", flag)) for finding in findings]


def _pass_on(findings: Iterable[Finding], role: Role, log: Log) -> None:
    """The findings of reading, as they matter to a score."""
    for finding in findings:
        dropped_blank = finding.code == "separator-space" or (finding.code, finding.variant) == ("line-ending", "blank")
        if dropped_blank and role == "results":
            log.add("portal-differs", *finding.places, count=finding.count)
        elif finding.code != "numbered-pictures":  # the truth resolves the numbers
            log.extend([finding])
