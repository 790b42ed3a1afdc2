"""LSVT and ArT: one JSON object from `gt_N` or `res_N` to a list of regions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import offsets_of
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.ids import base_name, id_of, ids_of, prefixed, stem
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import (
    GENERAL_FIT,
    NO_FIT,
    SPECIFIC_FIT,
    Format,
    FormatOptions,
    Holds,
    Reading,
    ReadRequest,
)
from rrcdata.formats.documents import documents
from rrcdata.formats.parsing.json_files import Flag, JsonFile, Record, Text, start_of, transcription, write_joined
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview


class Item(Record):
    points: list[tuple[float, float]] | None = None
    transcription: Text = None
    illegibility: Flag = None
    dontCare: Flag = None  # the portal takes this for the same
    confidence: float | None = None
    language: str | None = None

    @classmethod
    def tidy(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Detectors often give their points as one flat list of x and y."""
        points = values.get("points")
        if isinstance(points, list) and len(points) % 2 == 0 and not any(isinstance(value, list) for value in points):
            return values | {"points": list(zip(points[::2], points[1::2], strict=True))}
        return values


def _first_item(preview: FilePreview) -> dict[str, Any]:
    members = preview.json.members if preview.is_json else []
    filled = next((raw for _, raw in members if len(raw) > 8), None)
    lists = all(start_of(raw) in (b"[", b"n") for _, raw in members[:100])
    return (
        preview.json.sample(filled)
        if filled and lists and not {"lines", "chars", "shapes"} & preview.json.keys.keys()
        else {}
    )


def _fits(preview: FilePreview) -> bool:
    if {"points", "transcription"} & _first_item(preview).keys():
        return True
    members = preview.json.members if preview.is_json else []
    return (bool(members) or preview.head.strip() == "{}") and all(
        key.startswith(("gt_", "res_")) and len(raw) <= 8 for key, raw in members
    )


def _recognise(name: str, previews: Sequence[FilePreview]) -> int:
    fitting = [preview for preview in previews if _fits(preview) and (preview.json.members or len(previews) == 1)]
    if name == "lsvt":
        return GENERAL_FIT if fitting else NO_FIT
    marked = any(b'"language"' in preview.json.data or _has_crop_keys(list(preview.json.keys)) for preview in fitting)
    return SPECIFIC_FIT if marked else NO_FIT


def _has_crop_keys(keys: list[str]) -> bool:
    """ArT's cropped words are `gt_N_M`."""
    parts = (key.split("_") for key in keys)
    return bool(keys) and all(len(p) == 3 and p[0] in ("gt", "res") and (p[1] + p[2]).isdecimal() for p in parts)


def _read(name: str, request: ReadRequest[FormatOptions], log: Log) -> Reading:
    parts = []
    for preview in documents(request, (".json",), _fits, log):
        preview.json.expect("an object from picture names to lists of regions")
        members = preview.json.members
        crops = name == "art" and _has_crop_keys([key for key, _ in members])
        ids = ids_of([key for key, _ in members])
        for start in range(0, max(len(members), 1), 1024):
            run = slice(start, start + 1024)
            parts.append(_read_pictures(preview.json, members[run], ids[run], crops, log))
    labels = Labels.concat(parts or [_read_pictures(None, [], [], False, log)])
    scene = labels.pictures.kind == "scene"
    unplaced = scene & (labels.per_picture(labels.regions.shapes.counts > 0) == 0)
    if (unplaced & (labels.counts > 0)).any():
        # In a file of weak labels, a picture without keywords is weakly labelled too.
        weak = unplaced & ((labels.counts > 0) | (unplaced == scene).all())
        kind = "word" if name == "art" else "weak"
        labels = labels.with_pictures(kind=labels.pictures.kind.replaced(weak, kind))
    results = labels.regions.scored.any() or any(part.role == "results" for part in parts)
    return Reading.whole(replace(labels, role="results" if results else "truth"))


def _read_pictures(
    file: JsonFile | None, members: list[tuple[str, Any]], ids: list[str], crops: bool, log: Log
) -> Labels:
    keys = [key for key, _ in members]
    labelled = [start_of(raw) != b"n" for _, raw in members]
    groups = [
        file.records(raw, Item, log, key) if file and has else []
        for (key, raw), has in zip(members, labelled, strict=True)
    ]
    items = list(chain.from_iterable(groups))
    texts = [item.transcription for item in items]
    rings = [item.points or () for item in items]
    offsets = offsets_of(list(map(len, rings)))
    xy = np.fromiter(chain.from_iterable(chain.from_iterable(rings)), np.float64, 2 * offsets[-1])
    results = bool(keys) and all(base_name(key).startswith("res_") for key in keys)
    labels = Labels(
        Pictures.of(
            len(keys),
            id=ids,
            file_name=None if results else [key if stem(key) != key else f"{key}.jpg" for key in keys],
            kind="word" if crops else "scene",
            labelled=labelled,
            file=file and file.where,
        ),
        Regions.of(
            len(items),
            shapes=Shapes(xy.reshape(-1, 2), offsets),
            text=texts if set(map(type, texts)) <= {str} else list(map(transcription, texts)),
            ignore=[bool(item.illegibility or item.dontCare) for item in items],
            confidence=_sparse([item.confidence for item in items], np.nan),
            script=_sparse([item.language for item in items], None),
            extra=_sparse([item.other and extra.pack("lsvt", item.other) for item in items], None),
        ),
        offsets_of(list(map(len, groups))),
        "results" if results else "truth",
    )
    return with_marks(_note_disagreement(labels, items, log), log)


def _sparse(values: list[Any], null: Any) -> Any:
    return null if values.count(None) == len(values) else values


def _note_disagreement(labels: Labels, items: list[Item], log: Log) -> Labels:
    regions = labels.regions
    unflagged = (regions.text == DONT_CARE) & np.array([item.illegibility == 0 for item in items], bool)
    readable = regions.ignore & regions.text.present & (regions.text != DONT_CARE) & (regions.text != "")
    labels.flag_regions(log, "marks-disagree", unflagged | readable)
    if not unflagged.any():
        return labels
    kept = regions.extra.tolist()
    for i in np.flatnonzero(unflagged):
        kept[i] = extra.pack("lsvt", {**(items[i].other or {}), "spelling": "unflagged"})
    return labels.with_regions(extra=Texts.of(kept))


def _keys(labels: Labels) -> list[str]:
    """LSVT's pictures are named after their keys, so a known file name gives the key."""
    if labels.role == "results":
        return [prefixed(picture_id, "res_") for picture_id in labels.pictures.id]
    return [
        stem(name) if name and id_of(name) == picture_id else prefixed(picture_id, "gt_")
        for name, picture_id in zip(labels.pictures.file_name, labels.pictures.id, strict=True)
    ]


def members(labels: Labels) -> dict[str, list[dict[str, Any]]]:
    regions = labels.regions
    flagged = (labels.pictures.kind != "weak")[labels.owner] & (labels.role == "truth") | regions.ignore
    columns = regions.shapes.pairs(), regions.marked_texts(), regions.confidence.tolist(), regions.script, regions.extra
    items = []
    for points, text, confidence, script, kept, ignore, flag in zip(
        *columns, regions.ignore.tolist(), flagged.tolist(), strict=True
    ):
        item = {"transcription": text, "points": points or None, "confidence": confidence, "language": script}
        other = extra.unpack("lsvt", kept)
        if flag:
            item["illegibility"] = ignore and (other.pop("spelling", None) != "unflagged" or text != DONT_CARE)
        items.append({key: value for key, value in item.items() if value is not None} | other)
    return dict(zip(_keys(labels), labels.grouped(items), strict=True))


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    labels = batches.whole()
    with out.open(out.main) as file:
        write_joined(file, map(members, labels.batches()), b"{}")


_HOLDS = Holds(kinds=("scene", "weak"), ignore="flag", confidence="optional", file_name="stem", extra=("lsvt",))

LSVT = Format(
    name="lsvt",
    summary="LSVT's full labels, weak labels and results",
    verified="no released file; parsers and the dataset's description",
    options=FormatOptions,
    suffixes=(".json",),
    file="labels.json",
    recognise=partial(_recognise, "lsvt"),
    read=partial(_read, "lsvt"),
    write=_write,
    holds=_HOLDS,
)


def _art_holds(profile: Profile, options: FormatOptions) -> Holds:
    if not profile.of_words:
        return replace(_HOLDS, kinds=("scene",), script="optional")
    return replace(_HOLDS, kinds=("word",), script="optional", fit=_fit_crops)


def _fit_crops(batches: Spool, log: Log) -> Iterator[Labels]:
    """Only keys such as gt_7_0 tell a crop with points from a scene."""
    keyed = all(_has_crop_keys(_keys(batch)) for batch in batches if len(batch.pictures))
    for batch in batches:
        if not keyed:
            batch.flag_regions(log, "lost-shape", batch.regions.shapes.counts > 0, cause="the outline was dropped")
        yield batch if keyed else batch.with_regions(shapes=None)


ART = replace(
    LSVT,
    name="art",
    summary="ArT: LSVT's layout with a language, for scenes and cropped words",
    recognise=partial(_recognise, "art"),
    read=partial(_read, "art"),
    holds=_art_holds,
)
