"""Fields of `extra` that repeat a text or an outline, so that a writer would put the old one back.

Most keys are the source's own, so they are judged by the words in their names.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.tools.transform.extras import Values, packed

# Words in the names of fields, by what such a field holds.
_TEXT = {"text", "texts", "transcription", "label", "description", "caption", "word", "string", "content", "columns"}
_SPELLING = {"rec", "subs", "tokens", "char", "chars", "characters", "words"}  # the text in another form
_CHARACTER_PLACES = {"pts", "cuts"}
_PLACE = {"box", "bbox", "area", "points", "polygon", "baseline", "mask", "rle", "shape", "rotation", "angle"}
_PLACE |= {"corners", "offset", "x", "y", "width", "height", "ornt", "index", "linking", "track"}

# What is never revised: classes, and the owners that say where a picture is or came from.
_CLASSES = {("coco", "category"), ("cvat", "label"), ("funsd", "label"), ("yolo", "name"), ("doctr", "class")}
_ORIGINS = {"crop", "exif", "rrcdata.picture"}
_NO_COPIES = extra.BOOKKEEPING | {"track", "track_text"}  # though they may equal the text

# These two spare most values the decoding.
_HAS_STRING_OR_LIST = r'":["\[]'
_HAS_ONLY_A_CROP = r'^\{"crop":\{[^{}]*\}\}$'
_GONE = object()


def with_new_texts(labels: Labels, texts: Texts, log: Log) -> Labels:
    """Copies of a text change with it, and what spells it in another way goes."""
    old = labels.regions.text
    changed = (texts != old) & old.present
    cause = "fields that spell the old text were dropped"
    of_regions, lost = _retexted_column(labels.regions.extra, changed, old, texts)
    labels.flag_regions(log, "lost-extra", lost, cause=cause, cure="")

    of_pictures = labels.pictures.extra
    if changed.any() and not of_pictures.all_null:  # a crop's fields may be with its picture
        word = labels.offsets[:-1].clip(max=len(old) - 1)
        crops = (labels.pictures.kind == "word") & (labels.counts > 0) & ~of_pictures.matches(_HAS_ONLY_A_CROP)
        of_pictures, lost = _retexted_column(of_pictures, crops & changed[word], old[word], texts[word])
        labels.flag_pictures(log, "lost-extra", lost, cause=cause, cure="")
    return labels.with_regions(text=texts, extra=of_regions).with_pictures(extra=of_pictures)


def _retexted_column(column: Texts, changed: Mask, old: Texts, new: Texts) -> tuple[Texts, Mask]:
    """The column of `extra` for the new texts, and the rows that have lost a field."""
    changed = changed & column.matches(_HAS_STRING_OR_LIST)
    results = list(map(_retexted, column[changed], old[changed], new[changed].or_else("")))
    lost = changed.copy()
    lost[changed] = [has_lost for _, has_lost in results]
    return column.changed(changed, (stored for stored, _ in results)), lost


def _retexted(stored: str, old: str, new: str) -> tuple[str | None, bool]:
    dropped = []

    def revise(key: str, value: Any) -> Any:
        words = _words_of(key)
        if value == old and (words & _TEXT or _is_telling(old)):
            return new
        if isinstance(value, list) and words & _TEXT and old in value:
            return [new if item == old else item for item in value]
        is_spelling = value == list(old) or (words & _SPELLING and isinstance(value, list | str))
        is_miscounted = words & _CHARACTER_PLACES and len(old) != len(new)
        if is_spelling or is_miscounted:
            dropped.append(key)
            return _GONE
        return value

    return _revised(stored, revise, spared=_NO_COPIES), bool(dropped)


def for_new_outlines(labels: Labels, chosen: Mask, log: Log) -> Labels:
    """These regions without what tells of their outline, their text or their identity, which are about to change."""
    column = labels.regions.extra
    chosen = chosen & column.present
    general = list(map(_general, column[chosen], labels.regions.text[chosen]))
    lost = chosen.copy()
    lost[chosen] = [extra.meaning(old) != extra.meaning(new) for old, new in zip(column[chosen], general, strict=True)]
    cause = "fields that tell of the old outline or its text were dropped"
    labels.flag_regions(log, "lost-extra", lost, cause=cause, cure="", severity="info")
    return labels.with_regions(extra=column.changed(chosen, general))


def _general(stored: str, text: str | None) -> str | None:
    def revise(key: str, value: Any) -> Any:
        words = _words_of(key)
        items = value if isinstance(value, list) else [value]
        is_copy = text is not None and text in items and (words & _TEXT or _is_telling(text))
        is_place = words & (_PLACE | _CHARACTER_PLACES) or _has_numbers(value)
        is_id = key.lower() in ("id", "uuid", "key")
        return _GONE if is_copy or is_place or is_id or words & _SPELLING else value

    return _revised(stored, revise)


def _revised(stored: str, revise: Callable[[str, Any], Any], *, spared: frozenset[str] = frozenset()) -> str | None:
    """With what `revise` makes of each key and value, at any depth."""

    def inside(owner: str, values: Values) -> Values:
        result = {}
        for key, value in values.items():
            if key not in spared and (owner, key) not in _CLASSES:
                value = revise(key, value)
                if isinstance(value, dict) and value:
                    value = inside("", value) or _GONE
            if value is not _GONE:
                result[key] = value
        return result

    owners = extra.decode(stored)
    for owner, values in owners.items():
        if isinstance(values, dict) and owner not in _ORIGINS:
            owners[owner] = inside(owner, values)
    return packed(owners)


@cache
def _words_of(key: str) -> set[str]:
    return set(map(str.lower, re.findall("[A-Z]?[a-z]+|[A-Z]+", key)))


def _is_telling(text: str) -> bool:
    """A short text or a number may equal another field by chance."""
    return sum(map(str.isalpha, text)) >= 2 and text.lower() not in ("true", "false", "yes", "no", "ok", "text")


def _has_numbers(value: Any) -> bool:
    """A list of numbers is nearly always a place."""
    if not isinstance(value, list):
        return False
    return any(type(item) in (int, float) or isinstance(item, dict) or _has_numbers(item) for item in value)
