"""COCO for ABCNet and DeepSolo: two cubic curves in `bezier_pts`, and padded character numbers in `rec`."""

import re
import string
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.coco import reader as coco_reader
from rrcdata.formats.coco import writer as coco_writer
from rrcdata.formats.coco.annotation import Annotation, Content, interpret
from rrcdata.formats.coco.curves import TOLERANCE, fit_curve, outline_of
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing.preview import FilePreview

# After the characters comes the number for an unknown one, and then the one for padding.
ALPHABETS = {"96": "".join(map(chr, range(32, 127))), "37": string.ascii_lowercase + string.digits}
_ABOVE_37 = re.compile(rb'"rec":\s*\[[^\]]*?\b(?:3[89]|[4-9]\d|\d{3,})\b')


class BezierOptions(coco_reader.CocoOptions):
    alphabet: str | None = Field(None, description="96, 37 or a file of characters. 96 is written by default.")
    max_length: int = Field(25, ge=1, le=10_000, description="The length of `rec`; for CTW1500, 100 or 50.")


def _alphabet(name: str) -> str:
    if name in ALPHABETS:
        return ALPHABETS[name]
    source = Source(name)
    return "".join(line for file in source.select((".txt",)) for line in source.lines(file))


def _fits(preview: FilePreview) -> bool:
    return coco_reader.fits(preview) and b'"bezier_pts"' in preview.json.data


def _read(request: ReadRequest[BezierOptions], log: Log) -> Reading:
    def read_file(preview: FilePreview) -> Labels:
        alphabet = _alphabet(request.options.alphabet or _usual_alphabet(preview))
        return coco_reader.read_file(preview.json, request.options, log, partial(_interpret, alphabet))

    return each_document(request, (".json",), _fits, read_file, log)


def _usual_alphabet(preview: FilePreview) -> str:
    return "96" if _ABOVE_37.search(preview.json.data) else "37"


def _interpret(alphabet: str, annotation: Annotation) -> Content:
    """The curves and the numbers count only where there is no plain outline or text."""
    other = dict(annotation.other or {})
    controls = other.pop("bezier_pts", None)
    numbers = other.pop("rec") if isinstance(other.get("rec"), list) else None
    segmentation = annotation.segmentation
    if controls and not segmentation:
        segmentation = [outline_of(controls)]
    content = interpret(msgspec.structs.replace(annotation, segmentation=segmentation, other=other))
    if content.text is None and numbers is not None:
        return content._replace(text=_text_of(numbers, alphabet))
    return content


def _text_of(numbers: list[Any], alphabet: str) -> str | None:
    characters = alphabet + "\ufffd"
    padding = len(characters)
    if not all(isinstance(number, int) and 0 <= number <= padding for number in numbers):
        raise ValueError("`rec` has numbers outside the alphabet; name it with bezier:alphabet=FILE")
    return "".join(characters[number] for number in numbers if number != padding) or None


def _write(batches: Spool, out: Output, options: BezierOptions) -> None:
    alphabet = _alphabet(options.alphabet or "96")

    def trainer_keys(labels: Labels) -> list[dict[str, Any]]:
        """The outline and the text stay too, so the losses are the trainers' and not a reader's."""
        curves = _control_points(labels, out.log)
        texts = _character_numbers(labels, alphabet, options.max_length, out.log)
        return [{"bezier_pts": curve, "rec": text} for curve, text in zip(curves, texts, strict=True)]

    coco_writer.write_file(batches, out, options, trainer_keys)


def _control_points(labels: Labels, log: Log) -> list[list[float]]:
    """Each region's `bezier_pts`."""
    from rrcdata.geometry.reading_order import all_sides

    points = []
    misses = []
    for top, bottom in all_sides(labels.regions.shapes):
        upper = fit_curve(top)
        lower = fit_curve(bottom[::-1])
        controls = np.concatenate([upper.controls, lower.controls]).round(4) + 0.0  # adding turns -0.0 into 0.0
        points.append(controls.ravel().tolist())
        misses.append(max(upper.miss, lower.miss))
    labels.flag_regions(
        log,
        "lost-shape",
        np.array(misses) > TOLERANCE,
        lambda region: f"{misses[region]:.1f} pixels",
        cause=f"the fitted curves miss the outline by over {TOLERANCE} pixels",
        cure="`segmentation` keeps the outline.",
    )
    return points


def _character_numbers(labels: Labels, alphabet: str, length: int, log: Log) -> list[list[int]]:
    """Each region's `rec`."""
    texts = labels.regions.text
    has_no_capitals = alphabet == alphabet.lower() and "a" in alphabet
    folded = texts.map(str.lower) if has_no_capitals else texts
    numbers = {character: number for number, character in reversed(list(enumerate(alphabet)))}  # the first use counts
    unknown = len(alphabet)
    padding = unknown + 1

    def flag_loss(lost: Mask, cause: str, cure: str) -> None:
        labels.flag_regions(log, "lost-text", lost, lambda region: excerpt(texts[region]), cause=cause, cure=cure)

    foreign = folded.where(lambda text: not set(text) <= numbers.keys())
    flag_loss(foreign, "`rec` has the unknown number for a character", "Give an alphabet that has it.")
    flag_loss(folded.lengths() > length, f"`rec` is cut to {length} characters", "Raise max_length.")
    flag_loss(folded != texts, "`rec` is in lower case", "The alphabet 96 has capitals.")

    def spelled(text: str) -> list[int]:
        own = [numbers.get(character, unknown) for character in text[:length]]
        return own + [padding] * (length - len(own))

    return list(map(spelled, folded))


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
