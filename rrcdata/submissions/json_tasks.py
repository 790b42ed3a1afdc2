"""The LSVT and ArT tasks: one JSON object from res_N to a list of regions."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from rrcdata.core.codes import Severity
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.ids import base_name, last_number
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.shapes import Shapes
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.icdar import lsvt
from rrcdata.formats.parsing.json_files import members_of, write_joined
from rrcdata.submissions.task import Task, check_outlines, check_pictures, fit, single_file


@dataclass(frozen=True)
class Rules:
    name: str
    text: bool = False
    crops: bool = False  # nothing of this layout is verified

    def key(self, picture_id: str) -> str:
        crop = re.search("[0-9]+_[0-9]+$", base_name(picture_id)) if self.crops else None
        return crop[0] if crop else last_number(picture_id)


def _check(rules: Rules, path: Path, known: list[str] | None, options: Options, log: Log) -> None:
    where, data = single_file(path, "one JSON file", log)
    if data.startswith(b"\xef\xbb\xbf"):
        log.add("unverified-rule", Place(where, 1), cause="a byte-order mark, which many JSON readers reject")
    try:
        members = members_of(data.removeprefix(b"\xef\xbb\xbf"))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        cause = "the file is not one JSON object from res_N to lists of regions"
        raise refusal("wrong-container", Place(where, detail=str(error)), cause=cause) from None
    results = dict(members)
    for name, count in Counter(name for name, _ in members).items():
        if count > 1:
            log.add("shadowed", Place(where, None, name), count=count - 1, cure="Give each picture one key.")
    firm: Severity = "warning" if rules.crops else "error"
    given, rings, places = {}, [], []
    for name, items in results.items():
        match = re.fullmatch("res_([0-9]+(?:_[0-9]+)?)" if rules.crops else "res_([0-9]+)", name)
        key = match[1] if match else rules.key(name)
        if not match:
            log.add("wrong-name", Place(where, None, name, None, f"should be res_{key or 'N'}"), severity=firm)
        if key:
            given[key] = Place(where, None, name)
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            log.add("rejected-record", Place(where, None, name), cause="not a list of objects", severity=firm)
            continue
        for i, item in enumerate(items):
            place = Place(where, None, name, i)
            if rules.text:
                _check_text(rules, item.get("transcription"), place, log)
            if not rules.crops and (ring := _check_region(item, place, log)):
                rings.append(ring)
                places.append(place)
    check_pictures(given, known, log, "res_{}".format)
    shapes = Shapes.of(rings)
    check_outlines(shapes.moved(np.trunc(shapes.xy)), places.__getitem__, log)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100


def _check_region(item: dict[str, Any], place: Place, log: Log) -> list[list[float]] | None:
    points, confidence = item.get("points"), item.get("confidence")
    if not _is_number(confidence):
        log.add("rejected-record", place, cause="`confidence` is missing or is not a number")
    elif not 0 <= item["confidence"] <= 1:
        log.add(
            "rejected-record", replace(place, detail=str(confidence)), cause="the confidence is not between 0 and 1"
        )
    pairs = isinstance(points, list) and all(
        isinstance(p, list) and len(p) == 2 and all(map(_is_number, p)) for p in points
    )
    if not pairs or len(item["points"]) < 3:
        log.add("rejected-record", place, cause="`points` is not a list of three or more [x, y] pairs")
        return None
    return list(item["points"])


def _check_text(rules: Rules, text: object, place: Place, log: Log) -> None:
    if not isinstance(text, str):
        cure = f"Add it. Without transcriptions the file fits {rules.name.partition('-')[0]}-detection."
        log.add("unverified-rule", place, cause="there is no `transcription` text", cure=cure)
    elif "\ufffd" in text:
        log.add("mis-decoded", replace(place, detail=excerpt(text)))


def _pack(rules: Rules, labels: Labels, out: Output, options: Options) -> None:
    holds = Holds(
        shape="polygon",
        integers=True,
        text="required" if rules.text else "no",
        marks=(),
        ignore="no",
        confidence="required",
    )
    if rules.crops:
        holds = replace(holds, kinds=("word",), shape="none", confidence="no")
    labels = fit(labels, holds, rules.name, out.log)
    labels = labels.with_regions(extra=np.full(len(labels.regions), None))
    with out.open(out.main) as file:
        write_joined(file, map(lsvt.members, labels.batches()), b"{}")


def _task(rules: Rules, summary: str, verified: str) -> Task:
    place = '"points": [[38, 43], [920, 43], [920, 215], [38, 215]], "confidence": 0.95'
    fields = ", ".join([place] * (not rules.crops) + ['"transcription": "出口"'] * rules.text)
    return Task(
        name=rules.name,
        summary=f"{summary}: one JSON file",
        example=f'{{"res_{"0_1" if rules.crops else "0"}": [{{{fields}}}]}}',
        verified=verified,
        suffix=".json",
        key=rules.key,
        check=partial(_check, rules),
        pack=partial(_pack, rules),
    )


_READ = "read in participants' writers and in the portal's shared JSON reader; not run"
_TEXT = "as for detection; the transcription is unverified, so its faults are warnings"
TASKS = [
    _task(Rules("lsvt-detection"), "LSVT Task 1", _READ),
    _task(Rules("lsvt-e2e", text=True), "LSVT Task 2", _TEXT),
    _task(Rules("art-detection"), "ArT Task 1", _READ),
    _task(Rules("art-words", text=True, crops=True), "ArT Task 2", "unverified, so faults of layout are warnings"),
    _task(Rules("art-e2e", text=True), "ArT Task 3", _TEXT),
]
