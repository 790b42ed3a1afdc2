"""The checks that several tasks make, of a submission's pictures, outlines and texts."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.codes import PACK_MENDS, Severity
from rrcdata.core.findings import PLACES_KEPT, Log, Place
from rrcdata.core.ids import Suggester
from rrcdata.core.labels import flag_rows
from rrcdata.core.shapes import Shapes
from rrcdata.formats.parsing.field_inference import ends_in_confidences, has_scripts
from rrcdata.formats.parsing.line_faults import FURTHER_COLUMN, has_further_column
from rrcdata.formats.parsing.line_grammar import MARKER, all_marked
from rrcdata.formats.parsing.rows import split_row
from rrcdata.geometry.polygons import defects
from rrcdata.submissions.task import Known

_SHARE = re.compile(r"\s*0\.\d+\s*")


class Answer(NamedTuple):
    text: str
    place: Place


class Outline(NamedTuple):
    coordinates: list[Any]  # flat, or in pairs
    place: Place
    key: str  # of its picture


def check_pictures(given: dict[str, Place], known: Known | None, log: Log, spell: Callable[[str], str] = str) -> None:
    """Compare the pictures of a submission with the truth's. Keys are compared as strings: 01 is not 1."""
    if known is None:
        return
    missing = [key for key in known if key not in given]
    suggest = Suggester(list(map(spell, missing or known)))
    unknown = [key for key in given if key not in known]
    for count, key in enumerate(unknown):
        hint = suggest.hint(spell(key)) if count < PLACES_KEPT else None
        log.add("unknown-picture", replace(given[key], detail=hint))
    if missing:
        cure = "The portal accepts that. If nothing was found there, say so with an empty result."
        places = [Place(image=known[key].id, detail=spell(key)) for key in missing[:PLACES_KEPT]]
        log.add("no-predictions", *places, count=len(missing), cure=cure)


def coordinate_rows(outlines: list[Outline], length: int) -> Floats:
    """A row for each flat outline. A line may spell a number so long that its area would overflow."""
    values = np.array([outline.coordinates for outline in outlines], np.float64).reshape(-1, length)
    rows: Floats = np.clip(values, -1e100, 1e100)
    return rows


def quadrilaterals(outlines: list[Outline]) -> Shapes:
    return Shapes.uniform(coordinate_rows(outlines, 8).reshape(-1, 4, 2))


def check_outlines(shapes: Shapes, outlines: list[Outline], log: Log, *, winding: Severity = "error") -> None:
    """The portal tests only the sign of the shoelace sum. It accepts flat and crossing outlines, and they cost."""

    def flag(code: str, mask: Mask, severity: Severity, cause: str, cure: str) -> None:
        wording = {"severity": severity, "cause": cause, "cure": cure}
        flag_rows(log, code, mask, lambda i, detail: outlines[i].place, None, wording)

    flat, crossing = defects(shapes)
    cause = "the points run counter-clockwise; the portal wants clockwise"
    flag("counter-clockwise", shapes.signed_areas() < 0, winding, cause, PACK_MENDS)
    cause = "a bow tie: the outline self-intersects, so its area is wrong"
    flag("self-crossing", crossing, "warning", cause, PACK_MENDS)
    cause = "the outline has zero area, so it can only be a false alarm"
    flag("zero-area", flat, "warning", cause, "Remove it.")


def check_answers(answers: list[Answer], log: Log) -> None:
    """The portal takes all that follows the points or the name for the text, so a further field makes it wrong."""
    texts = [answer.text for answer in answers]
    places = [answer.place for answer in answers]
    if ends_in_confidences(texts, [","] * len(texts), "results"):
        cause = "the text ends in what looks like a confidence, so it is wrong"
        log.add("confidence-as-text", *places, cause=cause, cure=PACK_MENDS)
    elif other := _other_field(texts):
        log.add("field-as-text", *places, cause=other)


def _other_field(texts: list[str]) -> str | None:
    if len(texts) < 3:
        return None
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
    if has_further_column(texts, ","):
        return f"{FURTHER_COLUMN}, which counts as part of it"
    return None
