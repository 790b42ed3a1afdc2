"""Scoring predictions against the truth."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rrcdata.core.findings import NOT_JSON, Finding, Log, Result, RrcdataError, UsageError, misuse
from rrcdata.core.labels import Labels, Role
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, write_file
from rrcdata.formats.reading import Input, load, public
from rrcdata.scoring.contest import line_up
from rrcdata.scoring.per_image import per_image_file, per_image_rows
from rrcdata.scoring.running import Run, run
from rrcdata.scoring.table import resolve_protocol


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
        truth, found = self._run.contest.truth, self._run.contest.found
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
    per_image: StrPath | None = None,
    force: bool = False,
) -> Evaluation:
    """Score predictions by one protocol or several. `per_image` names a .csv or .parquet file to write."""
    protocols = [resolve_protocol(spec) for spec in ([protocol] if isinstance(protocol, str) else protocol)]
    if not protocols:
        raise misuse("no protocol was named", "`rrcdata protocols` lists them.")
    log = Log()
    gt, found = load_sides([(truth, gt_format), (predictions, pred_format)], encoding, skip_invalid, log)
    contest = line_up(gt, found, log)
    logs = [Log() for _ in protocols]
    runs = [run(contest, *named, own) for named, own in zip(protocols, logs, strict=True)]
    log.extend(dict.fromkeys(finding for own in logs for finding in own.findings))  # said once, not per protocol
    if per_image is not None:
        write_file(per_image, per_image_file(runs, per_image), log, force=force, sources=origins(gt, found))
    scores = tuple(map(score_of, runs))
    return Evaluation(
        findings=log.findings,
        signature=scores[0].signature,
        metrics=scores[0].metrics,
        results=scores,
        gt_format=gt.format,
        pred_format=found.format,
    )


def score_of(finished: Run) -> Score:
    return Score(finished.signature, finished.metrics, finished)


def load_sides(
    sides: Sequence[tuple[Input, str | None]], encoding: str | None, skip_invalid: bool, log: Log
) -> list[Labels]:
    """The truth, then each set of predictions. The faults of all are reported together."""
    loaded = []
    for i, (source, format) in enumerate(sides):
        own, role = Log(), _ROLES[i > 0]
        try:
            loaded.append(load(source, own, format, encoding, skip_invalid=skip_invalid, role=role))
            log.extend(_for_scoring(own.findings, role))
        except UsageError:
            raise
        except RrcdataError as error:
            flag = "--pred-from" if i else "--gt-from"
            log.extend(replace(f, cure=f.cure.replace("--from", flag)) for f in error.findings)
    log.check()
    return loaded


_ROLES: tuple[Role, Role] = ("truth", "results")


def _for_scoring(findings: Iterable[Finding], role: Role) -> Iterable[Finding]:
    for finding in findings:
        dropped_blank = finding.code == "separator-space" or (
            finding.code == "line-ending" and "blank" in finding.cause
        )
        if dropped_blank and role == "results":
            log = Log()
            log.add("portal-differs", *finding.places, count=finding.count)
            yield from log.findings
        elif finding.code != "numbered-pictures":  # the truth resolves the numbers
            yield finding
