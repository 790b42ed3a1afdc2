"""The HTML report of an evaluation."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.files.locating import find_pictures
from rrcdata.scoring.running import Run
from rrcdata.viewer.causes import CAUSES, Verdicts, judge, precision_recall, recall_by_height
from rrcdata.viewer.pages import Frame, frames, render, source_name

CURVE_POINTS = 400
_NAMES = {key: name for key, name, _ in CAUSES} | {"ok": "Correct", "ignored": "Not counted"}


def results_page(runs: Sequence[Run], limit: int, log: Log, *, has_images: bool) -> str:
    """The scores of all the runs, and the errors of the first."""
    run, verdicts = runs[0], judge(runs[0])
    truth, found = run.paired.truth, run.paired.found
    errors = truth.per_picture(~np.isin(verdicts.words, ["ok", "ignored"])) + found.per_picture(
        verdicts.detections == "false"
    )
    own = run.per_picture[run.ranking]
    worst = np.lexsort((own, -errors))[:limit]
    pictured = truth if run.protocol.kind == "pixels" else find_pictures(truth, log)
    if has_images:
        cause = "no picture file was found, so the report has a blank frame"
        absent = ~pictured.pictures.picture.present & np.isin(np.arange(len(own)), worst)
        truth.flag_pictures(log, "missing-picture", absent, cause=cause, cure="", severity="info")
    partners = _partners(verdicts, worst, truth)
    cards = [
        _card(run, verdicts, partners, i, frame) | {"errors": int(errors[i]), "score": float(own[i])}
        for i, frame in zip(worst.tolist(), frames(pictured.take(worst), found.take(worst), log), strict=True)
    ]
    return render(
        "results.html",
        runs=runs,
        truth=source_name(truth),
        predictions=source_name(found),
        pictures=len(own),
        cards=cards,
        causes=[
            (key, name, meaning, verdicts.count(key))
            for key, name, meaning in CAUSES
            if len(verdicts.words) and run.protocol.kind != "pixels"
        ],
        heights=recall_by_height(run) if run.protocol.kind == "scene" else [],
        curve=_curve(precision_recall(run)),
        findings=[finding for finding in log.findings if finding.severity != "info"],
    )


def _partners(verdicts: Verdicts, shown: Ints, truth: Labels) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    of_word, of_detection, wanted = defaultdict(list), defaultdict(list), set(shown.tolist())
    for word, detection in verdicts.pairs:
        if truth.owner[word] in wanted:
            of_word[word].append(detection)
            of_detection[detection].append(word)
    return of_word, of_detection


def _card(
    run: Run, verdicts: Verdicts, partners: tuple[dict[int, list[int]], dict[int, list[int]]], index: int, frame: Frame
) -> dict[str, Any]:
    truth, found = run.paired.truth, run.paired.found
    shapes = []
    for side, labels, causes in [("truth", truth, verdicts.words), ("found", found, verdicts.detections)]:
        for i in range(*labels.offsets[index : index + 2]):
            words, detections = ([i], partners[0][i]) if side == "truth" else (partners[1][i], [i])
            shapes.append(
                {
                    "side": side,
                    "cause": causes[i],
                    "name": _NAMES[causes[i]],
                    "ring": labels.regions.shapes.ring(i),
                    "truth": " + ".join(_describe(truth, word) for word in words) or "—",
                    "found": " + ".join(_describe(found, detection) for detection in detections) or "—",
                }
            )
    listed = [
        s for s in shapes if s["cause"] == "false" or (s["side"] == "truth" and s["cause"] not in ("ok", "ignored"))
    ]
    return {
        "id": truth.pictures.id[index],
        "frame": frame,
        "shapes": shapes,
        "listed": listed,
        "causes": sorted({s["cause"] for s in listed}),
    }


def _describe(labels: Labels, index: int) -> str:
    r = labels.regions
    text = r.text[index] if r.text[index] is not None else "###" if r.ignore[index] else "(no text)"
    notes = [r.script[index], None if r.confidence[index] is None else f"{r.confidence[index]:.2f}"]
    return " · ".join([text, *filter(None, notes)])


def _curve(points: dict[str, Floats] | None) -> dict[str, Any] | None:
    if points is None:
        return None
    best = int(points["hmean"].argmax())
    shown = np.unique(np.linspace(0, len(points["recall"]) - 1, CURVE_POINTS).astype(int))
    line = np.stack([points["recall"][shown], 1 - points["precision"][shown]], axis=1)
    return {"line": line * [300, 180], **{name: float(values[best]) for name, values in points.items()}}
