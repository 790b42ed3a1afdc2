"""The one step between data and a writer: fit the data to what the format holds, and count every loss."""

import re
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask, filled
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, excerpt, refusal
from rrcdata.core.ids import base_name, id_of
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import typed_marks
from rrcdata.formats.contract import Holds
from rrcdata.pipeline.crop_sources import OWNER as CROP  # a manifest keeps these

_KIND_NAMES = {"scene": "scenes", "weak": "weak labels", "word": "word crops"}
_KIND_CURES = {
    "scene": "Cut the words out first: rrcdata crop SRC DST --images DIR --style upright --to FORMAT",
    "weak": "Weak labels have no places; lsvt and parquet hold them.",
    "word": "Choose a format for word crops, such as words, word-list or lmdb.",
}


def adapt(labels: Labels, holds: Holds, name: str, log: Log) -> Labels:
    labels = _fit_kinds(labels, holds, name, log)
    for step in (_fit_marks, _fit_regions, _fit_empty, _fit_shapes, _fit_texts, _fit_fields, _fit_pictures, _fit_extra):
        labels = step(labels, holds, log)
    return holds.fit(labels, log) if holds.fit else labels


def _fit_kinds(labels: Labels, holds: Holds, name: str, log: Log) -> Labels:
    held = np.array([kind in holds.kinds for kind in labels.pictures.kind], bool)
    if len(held) and not held.any():
        kind = labels.pictures.kind[0]
        cause = f"{name} holds {' and '.join(_KIND_NAMES[k] for k in holds.kinds)}, and these are {_KIND_NAMES[kind]}"
        raise refusal("wrong-kind", cause=cause, cure=_KIND_CURES[kind])
    labels = _drop_pictures(labels, ~held, log, "of a kind that the format cannot hold, so left out")
    if holds.unlabelled:
        return labels
    return _drop_pictures(labels, ~labels.pictures.labelled, log, "not labelled, so left out: they would read as empty")


def _fit_marks(labels: Labels, holds: Holds, log: Log) -> Labels:
    regions = labels.regions
    taken = np.zeros(len(regions), bool)
    for mark in holds.marks if holds.text != "no" else ():
        taken |= regions.text == mark
    if holds.marks and labels.role == "truth":
        taken |= typed_marks(regions.text)
    if taken.any():
        cause = "the text is the format's do-not-care mark, so the region became do-not-care"
        labels.flag_regions(log, "lost-text", taken & ~regions.ignore, cause=cause)
        labels = labels.with_regions(text=regions.text.replaced(taken, None), ignore=regions.ignore | taken)
    if holds.ignore == "no" and labels.role == "results":
        # A predicted ### is a detection like any other, and leaving it out would change the score.
        labels.flag_regions(log, "lost-text", labels.regions.ignore, cause="a predicted ### was dropped")
        return labels.with_regions(ignore=filled(False, len(regions), bool))
    if holds.ignore == "no":
        labels.flag_regions(log, "lost-dont-care", labels.regions.ignore)
        return labels.keep_regions(~labels.regions.ignore)
    return labels


def _fit_regions(labels: Labels, holds: Holds, log: Log) -> Labels:
    if "char" not in holds.levels:
        labels = _drop_regions(labels, labels.accompanying(), log, "characters beside words or lines, left out")
    if not holds.unplaced:
        unplaced = (labels.pictures.kind == "scene")[labels.owner] & (labels.regions.shapes.counts == 0)
        labels = _drop_regions(labels, unplaced, log, "without points, so left out")
    crops = (labels.pictures.kind == "word")[labels.owner]
    if crops.any() and holds.text == "required":
        labels = _drop_regions(labels, crops & ~labels.regions.text.present, log, "without a text, so left out")
        later = np.arange(len(labels.regions)) > labels.offsets[labels.owner]
        labels = _drop_regions(labels, later, log, "not the first text of its crop, so left out")
    return labels


def _fit_empty(labels: Labels, holds: Holds, log: Log) -> Labels:
    if holds.empty:
        return labels
    return _drop_pictures(labels, labels.counts == 0, log, "without regions, which the format cannot hold, so left out")


def _fit_shapes(labels: Labels, holds: Holds, log: Log) -> Labels:
    shapes = labels.regions.shapes
    if holds.shape == "none":
        labels.flag_regions(log, "lost-shape", shapes.counts > 0, cause="the outline was dropped")
        return labels.with_regions(shapes=Shapes.empty(len(shapes)))
    if holds.shape in ("any", "polygon") and holds.extra is not None and (shapes.counts > 4).any():
        from rrcdata.geometry.polygons import defects

        cause = "the outline self-intersects, and was written as it is"
        labels.flag_regions(log, "self-crossing", defects(shapes)[1], cause=cause, severity="info")
    if holds.shape != "any":
        index = np.flatnonzero(_misfits(shapes, holds.shape) & (shapes.counts > 0))
        before = shapes.take(index)
        if holds.shape in ("quad", "rotated") and len(index):
            from rrcdata.geometry.polygons import enclosing_rectangles

            after, became = enclosing_rectangles(before), "the smallest rotated rectangle round it"
        else:
            after, became = Shapes.rectangles(before.bounds()), "its bounding rectangle"
        changed = np.zeros(len(shapes), bool)
        changed[index] = after.differs(before)
        for mask, what in [(shapes.counts == 4, "quadrilateral"), (shapes.counts != 4, "outline")]:
            labels.flag_regions(log, "lost-shape", changed & mask, cause=f"the {what} became {became}")
        shapes = shapes.replaced(index, after)
    if holds.integers:
        rounded = np.rint(shapes.xy) + 0.0
        labels.flag_regions(log, "lost-precision", shapes.any_point(rounded != shapes.xy))
        shapes = shapes.moved(rounded)
    return labels.with_regions(shapes=shapes)


def _misfits(shapes: Shapes, shape: str) -> Mask:
    if shape == "polygon":
        return shapes.counts < 3
    misfits: Mask = shapes.counts != 4
    quads = np.flatnonzero(~misfits)
    if shape == "rectangle":  # the top, right, bottom and left side in turn
        x, y = shapes.corners(quads).T
        upright = (y[0] == y[1]) & (x[1] == x[2]) & (y[2] == y[3]) & (x[3] == x[0])
        misfits[quads] = ~upright | (x[0] > x[2]) | (y[0] > y[2])
    elif shape == "rotated":
        corners = shapes.corners(quads)
        along, down = corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]
        skew = np.abs((along * down).sum(axis=1)) + np.abs(corners[:, 2] - corners[:, 1] - down).sum(axis=1)
        misfits[quads] = (skew > 1e-6) | (shapes.signed_areas()[quads] < 0)
    return misfits


def _fit_texts(labels: Labels, holds: Holds, log: Log) -> Labels:
    text, ignore = labels.regions.text, labels.regions.ignore
    if holds.text == "no":
        labels.flag_regions(log, "lost-text", text.present, cause="the text was dropped")
        return labels.with_regions(text=filled(None, len(text)))
    if holds.ignore == "mark" and (hidden := ignore & text.present).any():
        labels.flag_regions(log, "lost-text", hidden, cause="do-not-care, so the mark replaced the text")
        text = text.replaced(hidden, None)
    if holds.text == "required" and (absent := ~ignore & ~text.present).any():
        labels.flag_regions(log, "filled-in", absent, cause="the format needs a text, so an empty one was written")
        text = text.replaced(absent, "")
    if holds.forbidden and re.search(holds.forbidden, " ".join(filter(None, text))):
        mended = Texts.of([value and re.sub(holds.forbidden, " ", value) for value in text])
        cause = "the format cannot hold a character of the text, such as a line break, so it became a space"
        labels.flag_regions(log, "lost-text", mended != text, lambda i: excerpt(labels.regions.text[i]), cause=cause)
        text = mended
    return labels.with_regions(text=text)


def _fit_fields(labels: Labels, holds: Holds, log: Log) -> Labels:
    regions = labels.regions
    changes: dict[str, Any] = {}
    for field, code, need, neutral in [
        ("confidence", "lost-confidence", holds.confidence, 1.0),
        ("script", "lost-script", holds.script, "None"),
    ]:
        column = getattr(regions, field)
        if need == "no":
            labels.flag_regions(log, code, column.present)
            changes[field] = None
        elif need == "required":
            labels.flag_regions(
                log, "filled-in", ~column.present, cause=f"the format needs a {field}, so {neutral} was written"
            )
            changes[field] = column.or_else(neutral)
    if holds.forbidden and holds.script != "no":  # on a line, a script ends at the next comma
        script = changes.get("script", regions.script)
        plain = {name: name and " ".join(name.replace(",", " ").split()) for name in set(script)}
        changes["script"] = Texts.of([plain[name] for name in script])
        labels.flag_regions(log, "lost-script", changes["script"] != script, cause="the script's name was changed")
    foreign = regions.level.where(lambda level: level not in holds.levels)
    if foreign.any():
        labels.flag_regions(log, "lost-level", foreign, **_mild_if_uniform(regions.level))
        changes["level"] = regions.level.replaced(foreign, None)
    if holds.usual_level and (bare := ~(level := changes.get("level", regions.level)).present).any():
        cause = f"the format needs a level, so {holds.usual_level} was written"
        labels.flag_regions(log, "filled-in", bare, cause=cause, cure="", severity="info")
        changes["level"] = level.replaced(bare, holds.usual_level)
    if not holds.parent:
        labels.flag_regions(log, "lost-parent", regions.parent.present)
        changes["parent"] = filled(-1, len(regions), np.int64)
    return labels.with_regions(**changes)


def _fit_pictures(labels: Labels, holds: Holds, log: Log) -> Labels:
    pictures = labels.pictures
    named, nothing = pictures.file_name.present, filled(None, len(pictures))
    if holds.size == "required":
        labels.flag_pictures(log, "no-size", ~pictures.sized)
    elif holds.size == "no":
        labels.flag_pictures(log, "lost-size", pictures.sized)
        unknown = filled(0, len(pictures), np.int64)
        labels = labels.with_pictures(width=unknown, height=unknown)
    if not holds.split:
        labels.flag_pictures(log, "lost-split", pictures.split.present, **_mild_if_uniform(pictures.split))
        labels = labels.with_pictures(split=nothing)
    elif holds.usual_split and (bare := ~pictures.split.present).any():
        cause, cure = f"the format needs a split, so {holds.usual_split} was written", "`rrcdata split` assigns them."
        labels.flag_pictures(log, "filled-in", bare, cause=cause, cure=cure, **_mild_if_uniform(pictures.split))
        labels = labels.with_pictures(split=pictures.split.replaced(bare, holds.usual_split))
    if holds.file_name == "no":
        labels.flag_pictures(log, "lost-file-name", named & ~pictures.embedded)
    elif holds.file_name == "stem":
        other = [
            bool(n) and (n[-4:] != ".jpg" or id_of(n) != i)
            for n, i in zip(pictures.file_name, pictures.id, strict=True)
        ]
        labels.flag_pictures(log, "lost-file-name", np.array(other, bool))
    elif holds.file_name == "required":
        labels.flag_pictures(log, "assumed-name", ~named)
        labels = labels.with_pictures(file_name=Texts.of(pictures.names()))
        if not holds.ids:
            _check_names(labels, log)
    return labels


def _mild_if_uniform(column: Texts) -> dict[str, Any]:
    # One file for one whole split, or for one level, is the usual way to store it: nothing gets mixed up.
    return {"severity": "info"} if len(set(column)) == 1 else {}


def _check_names(labels: Labels, log: Log) -> None:
    """Where the file name is all that identifies a picture, it must be unique, and it becomes the id."""
    names = labels.pictures.file_name
    last = {name: i for i, name in enumerate(names)}
    repeated = np.array([last[name] != i for i, name in enumerate(names)], bool)
    labels.flag_pictures(log, "name-clash", repeated, names.__getitem__)
    if re.search("[\t\r\n]", "".join(names)):
        broken = np.array([bool(re.search("[\t\r\n]", name)) for name in names])
        labels.flag_pictures(log, "unsafe-path", broken, cause="the file name has a tab or a line break")
    ids = labels.pictures.id
    moved = [
        not f"/{name}".endswith(f"/{own}.jpg") and id_of(base_name(name)) != base_name(own)
        for name, own in zip(names, ids, strict=True)
    ]
    labels.flag_pictures(log, "lost-id", np.array(moved, bool), names.__getitem__)


def _fit_extra(labels: Labels, holds: Holds, log: Log) -> Labels:
    if holds.extra is None:
        return labels
    for column, flag in [(labels.pictures.extra, labels.flag_pictures), (labels.regions.extra, labels.flag_regions)]:
        has = column.present
        lost = {value: _foreign_keys(value, holds.extra) for value in set(column[has].tolist())}
        if keys := sorted(set().union(*lost.values())):
            has[has] = [bool(lost[value]) for value in column[has]]
            shown = ", ".join(keys[:8]) + (", ..." if len(keys) > 8 else "")
            flag(log, "lost-extra", has, cause=f"fields that only the source format knows were dropped: {shown}")
    return labels


def _foreign_keys(value: str, owners: tuple[str, ...]) -> set[str]:
    foreign = {owner: kept for owner, kept in extra.decode(value).items() if owner not in (*owners, CROP)}
    keys = {key for owner, kept in foreign.items() for key in (kept if isinstance(kept, dict) else [owner])}
    return keys - extra.BOOKKEEPING


def _drop_pictures(labels: Labels, mask: Mask, log: Log, cause: str) -> Labels:
    labels.flag_pictures(log, "lost-pictures", mask, cause=cause)
    return labels.keep_pictures(~mask)


def _drop_regions(labels: Labels, mask: Mask, log: Log, cause: str) -> Labels:
    labels.flag_regions(log, "lost-regions", mask, cause=cause)
    return labels.keep_regions(~mask)
