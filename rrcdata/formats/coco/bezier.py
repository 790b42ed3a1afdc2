"""COCO for ABCNet and DeepSolo: two cubic curves in `bezier_pts`, and padded character numbers in `rec`."""

from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.headers import FileHeaders, with_header
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.coco import reader as coco_reader
from rrcdata.formats.coco import writer as coco_writer
from rrcdata.formats.coco.alphabets import (
    ALPHABETS,
    USUAL_CODING,
    Coding,
    alphabet_named,
    coding_of,
    text_of,
    usual_alphabet,
)
from rrcdata.formats.coco.annotation import Annotation, Content, interpret
from rrcdata.formats.coco.curves import TOLERANCE, fit_curve, outline_of
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing.preview import FilePreview

NAME = "bezier"
_STATED = "rec_alphabet"  # the key under which an export spells out an alphabet that has no name


class BezierOptions(coco_reader.CocoOptions):
    alphabet: str | None = Field(None, description="96, 37 or a file of characters. By default the source's, or 96.")
    max_length: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="The length of `rec`; for CTW1500, 100 or 50. By default the source's, or 25.",
    )


def _fits(preview: FilePreview) -> bool:
    return coco_reader.fits(preview) and b'"bezier_pts"' in preview.json.data


def _read(request: ReadRequest[BezierOptions], log: Log) -> Reading:
    def read_file(preview: FilePreview) -> Labels:
        file = preview.json
        named = request.options.alphabet
        coding = coding_of(file, alphabet_named(named) if named else file.value(_STATED, str | None))
        interpreter = partial(_interpret, coding.alphabet or usual_alphabet(file))
        labels = coco_reader.read_file(file, request.options, log, interpreter, own_keys=(_STATED,))
        return with_header(labels, NAME, {} if coding == USUAL_CODING else coding._asdict())

    return each_document(request, (".json",), _fits, read_file, log)


def _interpret(alphabet: str, annotation: Annotation, text_key: str | None) -> Content:
    """The curves and the numbers count only where there is no plain outline or text."""
    other = dict(annotation.other or {})
    controls = other.pop("bezier_pts", None)
    numbers = other.pop("rec") if isinstance(other.get("rec"), list) else None
    segmentation = annotation.segmentation
    if controls and not segmentation:
        segmentation = [outline_of(controls)]
    content = interpret(msgspec.structs.replace(annotation, segmentation=segmentation, other=other), text_key)
    if content.text is None and numbers is not None:
        return content._replace(text=text_of(numbers, alphabet))
    return content


def _write(batches: Spool, out: Output, options: BezierOptions) -> None:
    kept = _kept_coding(FileHeaders(NAME, chain(*out.parts or [batches])))
    alphabet = alphabet_named(options.alphabet) if options.alphabet else kept.alphabet
    if alphabet is None:
        cause = "the source's `rec` is in an alphabet that is not known, or in several"
        raise refusal(
            "bad-file", Place(out.main), cause=cause, cure="Name the one to write: --to bezier:alphabet=FILE."
        )

    def trainer_keys(labels: Labels) -> list[dict[str, Any]]:
        """The outline and the text stay too, so the losses are the trainers' and not a reader's."""
        curves = _control_points(labels, out.log)
        texts = _character_numbers(labels, alphabet, options.max_length or kept.length, out.log)
        return [{"bezier_pts": curve, "rec": text} for curve, text in zip(curves, texts, strict=True)]

    stated = {} if alphabet in ALPHABETS.values() else {_STATED: alphabet}
    coco_writer.write_file(batches, out, options, trainer_keys, stated)


def _kept_coding(headers: FileHeaders) -> Coding:
    """That of the sources. The alphabet 96 has all the characters of 37."""
    codings = [Coding(**header) for header in headers.by_digest.values()]
    if not codings or not headers.on_all:
        codings.append(USUAL_CODING)
    alphabets = {coding.alphabet for coding in codings}
    if alphabets == set(ALPHABETS.values()):
        alphabets = {USUAL_CODING.alphabet}
    return Coding(alphabets.pop() if len(alphabets) == 1 else None, max(coding.length for coding in codings))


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
    name=NAME,
    summary="COCO for ABCNet and DeepSolo, with curves in `bezier_pts` and the characters' numbers in `rec`",
    verified="the source code of the trainers' loaders, and pycocotools, which loads the export; no real file",
    options=BezierOptions,
    suffixes=(".json",),
    file="train.json",
    frame="view",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=_holds,
)
