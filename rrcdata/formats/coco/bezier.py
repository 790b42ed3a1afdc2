"""COCO for ABCNet and DeepSolo: two cubic curves in `bezier_pts`, and padded character numbers in `rec`."""

import re
import string
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.coco import reader as coco_reader
from rrcdata.formats.coco import writer as coco_writer
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing.preview import FilePreview

# After the characters comes the number for an unknown one, and then the one for padding.
ALPHABETS = {"96": "".join(map(chr, range(32, 127))), "37": string.ascii_lowercase + string.digits}
TOLERANCE = 0.5  # pixels between an outline and its curves that are no loss
_ABOVE_37 = re.compile(rb'"rec":\s*\[[^\]]*?\b(?:3[89]|[4-9]\d|\d{3,})\b')


class BezierOptions(coco_reader.CocoOptions):
    alphabet: str | None = Field(None, description="96, 37 or a file of characters. 96 is written by default.")
    max_length: int = Field(25, ge=1, le=10_000, description="The length of `rec`; for CTW1500, 100 or 50.")


def _alphabet(name: str) -> str:
    if name in ALPHABETS:
        return ALPHABETS[name]
    source = Source(name)
    return "".join(line for file in source.select((".txt",)) for line in source.lines(file))


def _basis(t: Floats) -> Floats:
    return np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)


def fit_curve(side: Floats) -> tuple[Floats, float]:
    """The cubic curve with a side's ends that is nearest to its points, and the greatest distance to one."""
    from rrcdata.geometry.reading_order import distances_along, resampled

    along = distances_along(side)
    straight = np.linspace(side[0], side[-1], 4)
    if len(side) == 2 or not along[-1]:
        return straight, 0.0
    points = side if len(side) > 3 else resampled(side, 9)  # three points would leave the curve undetermined
    fits = []
    for t in (distances_along(points) / distances_along(points)[-1], np.linspace(0, 1, len(points))):
        basis, controls = _basis(t), straight.copy()
        controls[1:3] += np.linalg.lstsq(basis[:, 1:3], points - basis @ straight, rcond=None)[0]
        curve = _basis(np.linspace(0, 1, int(np.clip(4 * along[-1], 50, 4000)))) @ controls
        fits.append(
            (controls, float(np.linalg.norm(side[:: len(side) // 100 + 1, None] - curve, axis=2).min(axis=1).max()))
        )
    return min(fits, key=lambda fit: round(fit[1], 1))


def _fits(preview: FilePreview) -> bool:
    return coco_reader.fits(preview) and b'"bezier_pts"' in preview.json.data


def _interpret(alphabet: str, annotation: coco_reader.Annotation) -> tuple[list[float], str | None]:
    other = annotation.other or {}
    controls, numbers = other.pop("bezier_pts", None), other.pop("rec") if isinstance(other.get("rec"), list) else None
    if controls and not annotation.segmentation:
        curves = np.asarray(controls, np.float64).reshape(2, 4, 2)
        straight = np.abs(curves - np.linspace(curves[:, 0], curves[:, 3], 4, axis=1)).max() <= TOLERANCE
        annotation.segmentation = [(_basis(np.linspace(0, 1, 2 if straight else 8)) @ curves).round(4).ravel().tolist()]
    points, text = coco_reader.interpret(annotation)
    if text is None and numbers is not None:
        if not all(isinstance(number, int) and 0 <= number <= len(alphabet) + 1 for number in numbers):
            raise ValueError("`rec` has numbers outside the alphabet; name it with bezier:alphabet=FILE")
        text = "".join((alphabet + "\ufffd")[number] for number in numbers if number <= len(alphabet)) or None
    return points, text


def _read(request: ReadRequest[BezierOptions], log: Log) -> Reading:
    def read_file(preview: FilePreview) -> Labels:
        alphabet = _alphabet(request.options.alphabet or ("96" if _ABOVE_37.search(preview.json.data) else "37"))
        return coco_reader.read_file(preview.json, request.options, log, partial(_interpret, alphabet))

    return each_document(request, (".json",), _fits, read_file, log)


def _amend(options: BezierOptions, log: Log, labels: Labels, items: list[dict[str, Any]]) -> None:
    """Add what the trainers read. The outline and the text stay too, so the losses are theirs and not a reader's."""
    from rrcdata.geometry.reading_order import all_sides

    alphabet = _alphabet(options.alphabet or "96")
    numbers = {character: i for i, character in reversed(list(enumerate(alphabet)))}
    texts = labels.regions.text
    folded = [text.lower() for text in texts] if alphabet == alphabet.lower() and "a" in alphabet else texts.tolist()
    errors = []
    for item, text, (top, bottom) in zip(items, folded, all_sides(labels.regions.shapes), strict=True):
        fits = [fit_curve(top), fit_curve(bottom[::-1])]
        item["bezier_pts"] = (np.concatenate([curve for curve, _ in fits]).round(4) + 0.0).ravel().tolist()
        spelled = [numbers.get(character, len(alphabet)) for character in text[: options.max_length]]
        item["rec"] = spelled + [len(alphabet) + 1] * (options.max_length - len(spelled))
        errors.append(max(miss for _, miss in fits))
    cause, cure = f"the fitted curves miss the outline by over {TOLERANCE} pixels", "`segmentation` keeps the outline."
    labels.flag_regions(
        log, "lost-shape", np.array(errors) > TOLERANCE, lambda i: f"{errors[i]:.1f} pixels", cause=cause, cure=cure
    )
    for lost, cause, cure in [
        (
            [not set(text) <= numbers.keys() for text in folded],
            "`rec` has the unknown number for a character",
            "Give an alphabet that has it.",
        ),
        (
            [len(text) > options.max_length for text in folded],
            f"`rec` is cut to {options.max_length} characters",
            "Raise max_length.",
        ),
        (texts != Texts.of(folded), "`rec` is in lower case", "The alphabet 96 has capitals."),
    ]:
        labels.flag_regions(log, "lost-text", np.array(lost, bool), lambda i: excerpt(texts[i]), cause=cause, cure=cure)


def _write(batches: Spool, out: Output, options: BezierOptions) -> None:
    labels = batches.whole()
    coco_writer.write_file(labels, out, options, partial(_amend, options, out.log))


def _holds(profile: Profile, options: BezierOptions) -> Holds:
    return replace(coco_writer.holds(profile, options), text="required", ignore="no")


BEZIER = Format(
    name="bezier",
    summary="COCO with bezier_pts and rec, for ABCNet and DeepSolo",
    verified="no real sample; the loaders' source, and pycocotools loads the export",
    options=BezierOptions,
    suffixes=(".json",),
    file="train.json",
    frame="view",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=_holds,
)
