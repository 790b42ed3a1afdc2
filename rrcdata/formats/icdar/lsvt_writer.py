"""Writing LSVT and ArT."""

from dataclasses import replace
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.ids import id_of, prefixed, stem
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import FormatOptions, Holds
from rrcdata.formats.parsing.json_files import known, write_joined
from rrcdata.formats.pieces import pieces

_LINE_REGIONS = 1 << 15  # about so many regions stand on one line of a written file
_HOLDS = Holds(kinds=("scene", "weak"), ignore="flag", confidence="optional", file_name="stem", extra=("lsvt",))


def is_crop_key(key: str) -> bool:
    """ArT's cropped words are `gt_N_M`."""
    prefix, *numbers = key.split("_")
    return prefix in ("gt", "res") and len(numbers) == 2 and "".join(numbers).isdecimal()


def _keys(labels: Labels) -> list[str]:
    """LSVT's pictures are named after their keys, so a known file name gives the key."""
    if labels.role == "results":
        return [prefixed(picture_id, "res_") for picture_id in labels.pictures.id]
    return [
        stem(name) if name and id_of(name) == picture_id else prefixed(picture_id, "gt_")
        for name, picture_id in zip(labels.pictures.file_name, labels.pictures.id, strict=True)
    ]


def members(labels: Labels, cropped: bool | None = None) -> dict[str, list[dict[str, Any]]]:
    """The pictures as they stand in a file. `cropped` says on every region whether they are word crops."""
    regions = labels.regions
    items = []
    for text, points, confidence, script, flag, packed in zip(
        regions.marked_texts(),
        regions.shapes.pairs(),
        regions.confidence,
        regions.script,
        _illegibility(labels),
        regions.extra,
        strict=True,
    ):
        kept = extra.unpack("lsvt", packed)
        if flag and kept.pop("spelling", None) == "unflagged" and text == DONT_CARE:
            flag = False
        is_bare = not points and script is None  # a language without `points` would show a crop
        item = known(transcription=text, points=None if is_bare else points, confidence=confidence, language=script)
        items.append(item | known(illegibility=flag, word_crop=cropped) | kept)
    return dict(zip(_keys(labels), labels.grouped(items), strict=True))


def _illegibility(labels: Labels) -> list[bool | None]:
    """Full labels always state it. Weak labels and results do only where it is true."""
    ignore = labels.regions.ignore
    full = (labels.pictures.kind != "weak")[labels.owner] & (labels.role == "truth")
    return list(np.where(full | ignore, ignore, np.array(None)).tolist())


def write(batches: Spool, out: Output, options: FormatOptions) -> None:
    of_words = batches.profile.of_words
    keys_show_crops = all(is_crop_key(key) for batch in batches for key in _keys(batch))
    cropped = None if keys_show_crops == of_words else of_words
    with out.open(out.main) as file:
        write_joined(file, (members(piece, cropped) for piece in pieces(batches, _LINE_REGIONS)), b"{}")


def lsvt_holds(profile: Profile, options: FormatOptions) -> Holds:
    """With a language, full labels would be ArT's."""
    return replace(_HOLDS, script="optional") if profile.kinds == ("weak",) else _HOLDS


def art_holds(profile: Profile, options: FormatOptions) -> Holds:
    if profile.of_words:
        return replace(_HOLDS, kinds=("word",), script="optional")
    return replace(_HOLDS, kinds=_HOLDS.kinds if profile.format == "art" else ("scene",), script="optional")
