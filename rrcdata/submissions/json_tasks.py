"""The LSVT and ArT tasks: one JSON object from res_N to a list of regions."""

import re
from codecs import BOM_UTF8
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rrcdata.core.codes import Severity
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.ids import last_number
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.shapes import Shapes
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.icdar import lsvt_writer
from rrcdata.formats.parsing.json_files import INVALID, members_of, write_joined
from rrcdata.scoring.picture_ids import CROP_NUMBER
from rrcdata.submissions.extents import check_extents
from rrcdata.submissions.fitting import fit
from rrcdata.submissions.portal_files import single_file
from rrcdata.submissions.shared_checks import Outline, check_outlines, check_pictures
from rrcdata.submissions.task import Known, Task


@dataclass(frozen=True)
class Rules:
    name: str
    text: bool = False
    crops: bool = False  # nothing of this layout is verified

    @property
    def layout_severity(self) -> Severity:
        return "warning" if self.crops else "error"

    def key(self, picture_id: str) -> str:
        crop = CROP_NUMBER.search(picture_id) if self.crops else None
        return crop[0] if crop else last_number(picture_id)


def _check(rules: Rules, path: Path, known: Known | None, options: Options, log: Log) -> None:
    where, data = single_file(path, "one JSON file", log)
    given = {}
    outlines = []
    for name, records in _results(where, data, log).items():
        place = Place(where, image=name)
        if key := _key_of(rules, name, place, log):
            given[key] = place
        outlines += _check_records(rules, records, key, place, log)
    check_pictures(given, known, log, "res_{}".format)
    shapes = Shapes.of([outline.coordinates for outline in outlines])
    check_outlines(shapes.truncated(), outlines, log)
    check_extents(shapes, outlines, known, log)


def _results(where: str, data: bytes, log: Log) -> dict[str, Any]:
    """The file's object. Of members with one name, the last counts."""
    if data.startswith(BOM_UTF8):
        log.add("unverified-rule", Place(where, 1), cause="a byte-order mark, which many JSON readers reject")
    try:
        members = members_of(data.removeprefix(BOM_UTF8))
    except INVALID as error:
        cause = "the file is not one JSON object from res_N to lists of regions"
        raise refusal("wrong-container", Place(where, detail=str(error)), cause=cause) from None
    for name, count in Counter(name for name, _ in members).items():
        if count > 1:
            log.add("shadowed", Place(where, image=name), count=count - 1, cure="Give each picture one key.")
    return dict(members)


def _key_of(rules: Rules, name: str, place: Place, log: Log) -> str:
    """The picture that a member's name stands for, or was meant to."""
    if match := re.fullmatch("res_([0-9]+(?:_[0-9]+)?)" if rules.crops else "res_([0-9]+)", name):
        return match[1]
    key = rules.key(name)
    log.add("wrong-name", replace(place, detail=f"should be res_{key or 'N'}"), severity=rules.layout_severity)
    return key


def _check_records(rules: Rules, records: Any, key: str, picture: Place, log: Log) -> list[Outline]:
    """Check one picture's regions, and return the outlines that can be read."""
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        log.add("rejected-record", picture, cause="not a list of objects", severity=rules.layout_severity)
        return []
    outlines = []
    for i, record in enumerate(records):
        place = Place(picture.file, image=picture.image, region=i)
        if rules.text:
            _check_text(rules, record.get("transcription"), place, log)
        if rules.crops:
            continue
        _check_confidence(record.get("confidence"), place, log)
        if _is_outline(record.get("points")):
            outlines.append(Outline(record["points"], place, key))
        else:
            log.add("rejected-record", place, cause="`points` is not a list of three or more [x, y] pairs")
    return outlines


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100


def _is_point(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(map(_is_number, value))


def _is_outline(value: object) -> bool:
    return isinstance(value, list) and len(value) >= 3 and all(map(_is_point, value))


def _check_confidence(confidence: Any, place: Place, log: Log) -> None:
    if not _is_number(confidence):
        log.add("rejected-record", place, cause="`confidence` is missing or is not a number")
    elif not 0 <= confidence <= 1:
        cause = "the confidence is not between 0 and 1"
        log.add("rejected-record", replace(place, detail=str(confidence)), cause=cause)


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
        write_joined(file, map(lsvt_writer.members, labels.batches()), b"{}")


def _example(rules: Rules) -> str:
    fields = []
    if not rules.crops:
        fields.append('"points": [[38, 43], [920, 43], [920, 215], [38, 215]], "confidence": 0.95')
    if rules.text:
        fields.append('"transcription": "出口"')
    name = "res_0_1" if rules.crops else "res_0"
    return '{"' + name + '": [{' + ", ".join(fields) + "}]}"


def _task(rules: Rules, summary: str, verified: str) -> Task:
    return Task(
        name=rules.name,
        summary=f"{summary}: one JSON file",
        example=_example(rules),
        verified=verified,
        suffix=".json",
        key=rules.key,
        check=partial(_check, rules),
        pack=partial(_pack, rules),
    )


_READ = "the code of participants and of the portal's general JSON reader, which was read but not run"
_TEXT = "participants' and the portal's code, read but not run; nothing for texts, so their faults are warnings"
TASKS = [
    _task(Rules("lsvt-detection"), "LSVT Task 1, detection", _READ),
    _task(Rules("lsvt-e2e", text=True), "LSVT Task 2, end to end", _TEXT),
    _task(Rules("art-detection"), "ArT Task 1, detection", _READ),
    _task(
        Rules("art-words", text=True, crops=True),
        "ArT Task 2, recognition of crops",
        "nothing, so faults in the file's layout are only warnings",
    ),
    _task(Rules("art-e2e", text=True), "ArT Task 3, end to end", _TEXT),
]
