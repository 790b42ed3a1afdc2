"""LSVT and ArT: one JSON object from `gt_N` or `res_N` to a list of regions."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from msgspec import Raw

from rrcdata.core import extra, limits
from rrcdata.core.arrays import Mask, offsets_of
from rrcdata.core.batching import regrouped
from rrcdata.core.findings import Log, RrcdataError
from rrcdata.core.ids import base_name, id_of, ids_of, stem
from rrcdata.core.labels import Kind, Labels, Pictures, Regions, Role
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import (
    GENERAL_FIT,
    NO_FIT,
    SPECIFIC_FIT,
    Format,
    FormatOptions,
    Reading,
    ReadRequest,
)
from rrcdata.formats.documents import documents
from rrcdata.formats.icdar import lsvt_writer
from rrcdata.formats.parsing.json_files import (
    Flag,
    JsonFile,
    Record,
    Text,
    start_of,
    transcription,
)
from rrcdata.formats.parsing.json_parts import json_parts
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview, Glance
from rrcdata.formats.parsing.row_batches import shapes_of

_RUN = 1 << 10  # pictures whose records are Python objects at once
_EMPTY_LENGTH = 8  # bytes; a value no longer than this is null or an empty list
_BLANK_LIST = re.compile(rb"\[\s*\]")  # as some programs print an empty one
_OTHER_FORMATS_KEYS = ("lines", "chars", "shapes")  # ReCTS and LabelMe have lists of points too
_A_POINT = re.compile(rb'"points"\s*:\s*\[\s*[^\s\]]')
_CROPPED = re.compile(rb'"word_crop"\s*:\s*(true|false)')
_SCENE_KEY = re.compile(r"gt_\d+")


class Item(Record):
    points: list[tuple[float, float]] | None = None
    transcription: Text = None
    illegibility: Flag = None
    dontCare: Flag = None  # the portal takes this for the same
    confidence: float | None = None
    language: str | None = None
    word_crop: Flag = None  # rrcdata's own, for a file whose keys would mislead

    @classmethod
    def tidy(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Detectors often give their points as one flat list of x and y."""
        points = values.get("points")
        if isinstance(points, list) and len(points) % 2 == 0 and not any(isinstance(value, list) for value in points):
            return values | {"points": list(zip(points[::2], points[1::2], strict=True))}
        return values


def _fits(preview: FilePreview) -> bool:
    if not preview.is_json:
        return False
    file = preview.json
    if not file.members:
        return preview.head.strip() == "{}"
    return bool({"points", "transcription"} & _first_item(file).keys()) or _has_only_empty_pictures(file)


def _first_item(file: JsonFile) -> dict[str, Any]:
    """Empty unless the file is an object of lists."""
    if any(start_of(raw) not in (b"[", b"n") for _, raw in file.members[:100]):
        return {}
    if any(key in file.keys for key in _OTHER_FORMATS_KEYS):
        return {}
    filled = next((raw for _, raw in file.members if not _is_empty(raw)), None)
    return file.sample(filled) if filled else {}


def _has_only_empty_pictures(file: JsonFile) -> bool:
    return all(key.startswith(("gt_", "res_")) and _is_empty(raw) for key, raw in file.members)


def _is_empty(raw: Raw) -> bool:
    return len(raw) <= _EMPTY_LENGTH or _BLANK_LIST.fullmatch(memoryview(raw)) is not None


def _fitting(previews: Sequence[FilePreview]) -> list[FilePreview]:
    """An empty object counts only where it stands alone."""
    return [preview for preview in previews if _fits(preview) and (preview.json.members or len(previews) == 1)]


def _recognise_lsvt(previews: Sequence[FilePreview]) -> int:
    return GENERAL_FIT if _fitting(previews) else NO_FIT


def _recognise_art(previews: Sequence[FilePreview]) -> int:
    return SPECIFIC_FIT if any(map(_has_art, _fitting(previews))) else NO_FIT


def _has_art(preview: FilePreview) -> bool:
    """Only the start of a long file is parsed, and in a merged set the languages may come later."""
    if _is_art(preview.json):
        return True
    if preview.is_parsed or not any(b'"language"' in block for block in preview.source.utf8_blocks(preview.name)):
        return False
    return any(map(_is_art, json_parts(preview.source, preview.name)))


def _is_art(file: JsonFile) -> bool:
    """Copies of LSVT's weak labels get a `language` too, and often an empty list of `points`."""
    if _are_crops(file.keys, [_states_crops(file)]):
        return True
    if b'"language"' not in file.data:
        return False
    looks_weak = b'"points"' in file.data or all(_SCENE_KEY.fullmatch(stem(base_name(key))) for key in file.keys)
    return bool(_A_POINT.search(file.data)) or not looks_weak


def _states_crops(file: JsonFile) -> bool | None:
    stated = _CROPPED.search(file.data) if b'"word_crop"' in file.data else None
    return stated[1] == b"true" if stated else None


def _are_crops(keys: Collection[str], stated: Iterable[bool | None]) -> bool:
    """The first statement in a file counts. Without any, its keys tell."""
    for statement in stated:
        if statement is not None:
            return statement
    return bool(keys) and all(map(lsvt_writer.is_crop_key, keys))


def _read(unplaced_kind: Kind, request: ReadRequest[FormatOptions], log: Log) -> Reading:
    """`unplaced_kind` is what pictures are in a file without any points: weak labels in LSVT, and words in ArT."""
    files: dict[str, None] = {}
    roles: set[Role] = set()

    def read_all() -> Iterator[Labels]:
        for preview in documents(request, (".json",), _starts_to_fit, log):
            try:
                for run in _read_file(preview, log, may_be_crops=unplaced_kind == "word"):
                    files[preview.where] = None
                    roles.add(run.role)
                    yield run
            except RrcdataError as error:  # a long file shows its damage only now, and has yielded nothing
                log.extend(error.findings)

    runs = Spool(read_all())
    role: Role = "results" if "results" in roles else "truth"
    batches = (replace(run, role=role) for run in _with_kind(runs, unplaced_kind))
    # Many small batches would slow each later step.
    return Reading(list(files), regrouped(batches, limits.BATCH_REGIONS))


def _starts_to_fit(preview: FilePreview) -> bool:
    return _fits(preview if preview.is_parsed else Glance(preview.source, preview.name))


def _read_file(preview: FilePreview, log: Log, *, may_be_crops: bool) -> Iterator[Labels]:
    """The ids and the kind depend on all the keys, so the pictures wait in a spool until the file's end."""
    keys: list[str] = []
    stated: list[bool | None] = []

    def read_parts() -> Iterator[Labels]:
        parts = [preview.json] if preview.is_parsed else json_parts(preview.source, preview.name)
        for part in parts:
            part.expect("an object from picture names to lists of regions")
            keys.extend(key for key, _ in part.members)
            stated.append(may_be_crops and _states_crops(part))
            for start in range(0, len(part.members), _RUN):
                yield _read_run(part, part.members[start : start + _RUN], log)

    runs = Spool(read_parts())
    if not keys:
        return
    ids = iter(ids_of(keys))
    kind: Kind = "word" if _are_crops(keys, stated) else "scene"
    for run in runs:
        yield run.with_pictures(id=list(islice(ids, len(run.pictures))), kind=kind)


def _read_run(file: JsonFile, run: list[tuple[str, Raw]], log: Log) -> Labels:
    results = all(base_name(key).startswith("res_") for key, _ in run)
    groups = [file.optional_records(raw, Item, log, key) for key, raw in run]
    pictures = Pictures.of(
        len(run),
        id=[id_of(key) for key, _ in run],  # for messages, until all the keys are known
        file_name=None if results else [_file_name(key) for key, _ in run],
        labelled=[group is not None for group in groups],
        file=file.where,
    )
    items = list(chain.from_iterable(filter(None, groups)))
    offsets = offsets_of([len(group or ()) for group in groups])
    regions = _regions(items)
    labels = Labels(pictures, regions, offsets, "results" if results or regions.predicted.any() else "truth")
    return with_marks(_note_disagreement(labels, items, log), log)


def _file_name(key: str) -> str:
    return key if stem(key) != key else f"{key}.jpg"


def _regions(items: list[Item]) -> Regions:
    """A column at a time, which is several times faster than a `Builder`."""
    texts = [item.transcription for item in items]
    only_strings = set(map(type, texts)) <= {str}
    return Regions.of(
        len(items),
        shapes=shapes_of([item.points or () for item in items]),
        text=texts if only_strings else list(map(transcription, texts)),
        ignore=[bool(item.illegibility or item.dontCare) for item in items],
        confidence=[item.confidence for item in items],
        script=[item.language for item in items],
        extra=[item.other and extra.pack("lsvt", item.other) for item in items],
    )


def _note_disagreement(labels: Labels, items: list[Item], log: Log) -> Labels:
    """The mark and the flag should go together. A mark whose flag says legible is kept, so that a copy has it too."""
    regions = labels.regions
    marked = regions.text == DONT_CARE
    unflagged = marked & np.array([item.illegibility == 0 for item in items], bool)
    readable = regions.ignore & ~marked & (regions.text.lengths() > 0)
    labels.flag_regions(log, "marks-disagree", unflagged | readable)
    noted = [extra.amend("lsvt", kept, {"spelling": "unflagged"}) for kept in regions.extra[unflagged]]
    return labels.with_regions(extra=regions.extra.changed(unflagged, noted))


def _with_kind(runs: Spool, kind: Kind) -> Iterable[Labels]:
    """Give this kind to the scenes whose regions have no points. Beside others, they are weak labels."""
    if not any((_unplaced(run) & (run.counts > 0)).any() for run in runs):
        return runs
    # In a file of weak labels, a picture without keywords is weakly labelled too.
    all_unplaced = all((_unplaced(run) == (run.pictures.kind == "scene")).all() for run in runs)

    def changed(run: Labels) -> Labels:
        concerned = _unplaced(run) & ((run.counts > 0) | all_unplaced)
        return run.with_pictures(kind=run.pictures.kind.replaced(concerned, kind if all_unplaced else "weak"))

    return map(changed, runs)


def _unplaced(labels: Labels) -> Mask:
    placed = labels.per_picture(labels.regions.shapes.counts > 0)
    unplaced: Mask = (labels.pictures.kind == "scene") & (placed == 0)
    return unplaced


LSVT = Format(
    name="lsvt",
    summary="LSVT's JSON: full labels, weak labels (texts without outlines) and results",
    verified="the dataset's description and other programs that read it; no released file",
    options=FormatOptions,
    suffixes=(".json",),
    file="labels.json",
    recognise=_recognise_lsvt,
    read=partial(_read, "weak"),
    write=lsvt_writer.write,
    holds=lsvt_writer.lsvt_holds,
)


ART = replace(
    LSVT,
    name="art",
    summary="ArT's JSON for scenes and crops, which is LSVT's with a language added",
    recognise=_recognise_art,
    read=partial(_read, "word"),
    holds=lsvt_writer.art_holds,
)
