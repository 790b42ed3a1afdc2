"""What a portal task provides, and what the tasks share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.codes import PACK_MENDS, Severity
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.shapes import Shapes
from rrcdata.files.archive import Archive
from rrcdata.files.source import is_archive, read_file
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.parsing.fields import ends_in_confidences, has_scripts
from rrcdata.formats.parsing.line_faults import FURTHER_COLUMN, has_further_column
from rrcdata.formats.parsing.line_grammar import MARKER, all_marked
from rrcdata.formats.parsing.rows import split_row
from rrcdata.geometry.polygons import defects
from rrcdata.geometry.untangling import rewound, untangled
from rrcdata.pipeline.losses import adapt
from rrcdata.scoring.pairing import Suggester, plain_texts

INT32 = 2**31 - 1
_SHARE = re.compile(r"\s*0\.\d+\s*")


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    summary: str
    example: str
    verified: str
    suffix: str  # of the file to upload
    key: Callable[[str], str]  # what stands for a picture's id in a submission; empty if nothing can
    check: Callable[[Path, list[str] | None, Any, Log], None]  # gets the truth's keys, if there is a truth
    pack: Callable[[Labels, Output, Any], None]  # gets labels whose ids are keys
    options: type[Options] = Options
    read: Callable[[Path, str | None, Log], Labels | None] | None = None  # for result files that are no format's


def check_pictures(
    given: dict[str, Place], known: list[str] | None, log: Log, spell: Callable[[str], str] = str
) -> None:
    """Compare the pictures of a submission with the truth's. Keys are compared as strings: 01 is not 1."""
    if known is None:
        return
    missing = [key for key in known if key not in given]
    suggest, truth = Suggester(list(map(spell, missing or known))), set(known)
    for count, (key, place) in enumerate(item for item in given.items() if item[0] not in truth):
        hint = suggest.hint(spell(key)) if count < 100 else None
        log.add("unknown-picture", Place(place.file, place.line, place.image, None, hint))
    if missing:
        cure = "The portal accepts that. If nothing was found there, say so with an empty result."
        log.add("no-predictions", *(Place(detail=spell(key)) for key in missing[:100]), count=len(missing), cure=cure)


def check_outlines(shapes: Shapes, places: Callable[[int], Place], log: Log, *, winding: Severity = "error") -> None:
    """The portal tests only the sign of the shoelace sum. It accepts flat and crossing outlines, and they cost."""
    flat, crossing = defects(shapes)
    backwards = shapes.signed_areas() < 0
    pack = PACK_MENDS
    rules: list[tuple[str, Mask, Severity, str, str]] = [
        ("counter-clockwise", backwards, winding, "the points run counter-clockwise; the portal wants clockwise", pack),
        ("self-crossing", crossing, "warning", "a bow tie: the outline self-intersects, so its area is wrong", pack),
        ("zero-area", flat, "warning", "the outline has zero area, so it can only be a false alarm", "Remove it."),
    ]
    for code, mask, severity, cause, cure in rules:
        if index := np.flatnonzero(mask).tolist():
            log.add(code, *map(places, index[:100]), count=len(index), severity=severity, cause=cause, cure=cure)


def check_answers(texts: list[str], places: list[Place], log: Log) -> None:
    """The portal takes all that follows the points or the name for the text, so a further field makes it wrong."""
    if ends_in_confidences(texts, [","] * len(texts), "results"):
        cause = "the text ends in what looks like a confidence, so it is wrong"
        log.add("confidence-as-text", *places, cause=cause, cure=PACK_MENDS)
    elif len(texts) >= 3 and (cause := _other_field(texts)):
        log.add("field-as-text", *places, cause=cause)


def _other_field(texts: list[str]) -> str:
    if not any(map(str.strip, texts)):
        return "every text is empty"
    if all(map(_SHARE.fullmatch, texts)):
        return "a confidence stands in the place of every text"
    if all(len(split_row(text).numbers) >= 4 for text in texts):
        return "the lines have more points than the task takes, and those count as text"
    if all_marked(texts):
        return f"the marker {MARKER} counts as part of every text"
    if has_scripts(texts):
        return "the script counts as part of the text"
    return f"{FURTHER_COLUMN}, which counts as part of it" if has_further_column(texts, ",") else ""


def single_file(path: Path, what: str, log: Log) -> tuple[str, bytes]:
    """The name and content of a submission that should be one plain file."""
    if path.is_dir():
        raise refusal("wrong-container", Place(str(path)), cause=f"this is a folder, and the portal wants {what}")
    if not is_archive(path):
        return str(path), read_file(str(path))
    archive = Archive(path)
    if len(names := archive.names()) != 1:
        raise refusal("wrong-container", Place(str(path)), cause=f"this is a zip of files, and the portal wants {what}")
    log.add("unverified-rule", Place(str(path)), cause=f"the portal asks for {what}, and may not take it zipped")
    archive.check_sizes(names)
    return f"{path}/{names[0]}", archive.read(names[0])


def portal_lines(where: str, data: bytes, log: Log) -> Iterable[tuple[int, str]]:
    """The numbered lines as the portal's scripts see them, before they delete the CRs."""
    text = data.decode(errors="replace").removeprefix("\ufeff")
    if "\ufffd" in text and "\0" not in text and text.count("\ufffd") > data.count("\ufffd".encode()):
        cause, cure = "the bytes are not UTF-8, so the text will not match", "Pack it with --encoding."
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        log.add("bad-encoding", Place(where, line), cause=cause, cure=cure, severity="warning")
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip("\r")]


def fit(labels: Labels, holds: Holds, name: str, log: Log) -> Labels:
    """Make predictions what the portal wants, and report each change."""
    for column, need in [("text", holds.text), ("script", holds.script)]:
        known = getattr(labels.regions, column).present | (labels.regions.ignore & (column == "text"))
        if need == "required" and len(known) and not known.any():
            cure = "Choose a detection task, or name the fields, as in --from ic15:fields=text."
            raise refusal("cannot-score", cause=f"{name} needs {column}s, and no prediction has one", cure=cure)
    labels = _ranked(labels, holds, log)
    if holds.text != "no":
        labels = _trimmed(labels, log)
    own = Log()
    labels = adapt(labels, holds, name, own)
    log.extend(f for f in own.findings if f.code not in ("lost-size", "lost-file-name", "lost-split", "self-crossing"))
    shapes = labels.regions.shapes
    lowest = np.full_like(shapes.xy, -INT32)
    if holds.shape == "rectangle":  # the pattern has no minus for right and bottom
        lowest.reshape(-1, 8)[:, [2, 4, 5, 7]] = 0
    held = shapes.moved(np.clip(shapes.xy, lowest, INT32))
    labels.flag_regions(
        log, "packed", shapes.any_point(held.xy != shapes.xy), cause="a coordinate was brought into range"
    )
    for mend, cause in [(untangled, "untangled"), (rewound, "rewound to run clockwise from the same first point")]:
        held, changed = mend(held)
        labels.flag_regions(log, "packed", changed, cause=cause)
    return labels.with_regions(shapes=held)


def _ranked(labels: Labels, holds: Holds, log: Log) -> Labels:
    regions = labels.regions
    if not regions.scored.any():
        return labels
    confidence = regions.confidence.to_numpy(np.nan)
    if holds.confidence == "no" and regions.scored.all():
        order = np.lexsort((-confidence, labels.owner))
        cause = "moved, so that the most confident come first: without confidences the portal goes by file order"
        labels.flag_regions(log, "packed", order != np.arange(len(order)), cause=cause)
        return replace(labels, regions=regions[order])
    low, high = min(float(np.nanmin(confidence)), 0), float(np.nanmax(confidence))
    if holds.confidence == "no" or (low == 0 and high <= 1):
        return labels.with_regions(confidence=confidence + 0.0)  # no minus zero
    high = 100 if low == 0 and high <= 100 else max(high, 0)
    labels.flag_regions(
        log, "packed", regions.scored, cause=f"the confidence was scaled from {low:g}..{high:g} to 0..1"
    )
    return labels.with_regions(confidence=(confidence / 2 - low / 2) / (high / 2 - low / 2))


def _trimmed(labels: Labels, log: Log) -> Labels:
    """Without blanks round the texts. A predicted ### is a text like any other."""
    regions, texts = labels.regions, plain_texts(labels)
    short = Texts.of([text.strip() for text in texts])
    labels.flag_regions(
        log, "packed", short != texts, lambda i: excerpt(texts[i]), cause="blanks were trimmed from the text"
    )
    text = regions.text.replaced(regions.text.present | regions.ignore, short)
    return labels.with_regions(text=text, ignore=np.zeros(len(regions), bool))
