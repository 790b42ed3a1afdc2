"""Keeping `extra` true: it may repeat a text or an outline, and a writer would put the old one back.

Most of its keys are the source's own, so they are judged by the words in their names.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import Any

from rrcdata.core import extra, headers, tracks
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.formats.coco.alphabets import ALPHABETS
from rrcdata.formats.icdar.video_writer import SPARE_TEXTS
from rrcdata.tools.transform.steps import Step, through

Values = dict[str, Any]
_GONE = object()
_CLASSES = {("coco", "category"), ("cvat", "label"), ("funsd", "label"), ("yolo", "name"), ("doctr", "class")}
_OWN = {"crop", "exif", "rrcdata.picture"}  # the owners that say where a picture is, or came from
_NO_COPIES = extra.BOOKKEEPING | {"track", "track_text"}
_TEXTS = {"text", "texts", "transcription", "label", "description", "caption", "word", "string", "content", "columns"}
_SPELLINGS = {"rec", "subs", "tokens", "char", "chars", "characters", "words"}  # the text in another form
_PLACES_OF_CHARACTERS = {"pts", "cuts"}
_PLACES = {"box", "bbox", "area", "points", "polygon", "baseline", "mask", "rle", "shape", "rotation", "angle"}
_PLACES |= {"offset", "x", "y", "width", "height", "ornt", "index", "linking", "track"} | _PLACES_OF_CHARACTERS
_IDS = {"id", "uuid", "key"}
_MAY_REPEAT = r'":["\[]'  # a string or a list
_ONLY_OF_A_CROP = r'^\{"crop":\{[^{}]*\}\}$'


@cache
def _words_of(key: str) -> set[str]:
    return set(map(str.lower, re.findall("[A-Z]?[a-z]+|[A-Z]+", key)))


def with_new_texts(labels: Labels, texts: Texts, steps: Sequence[Step], log: Log) -> Labels:
    """Copies of a text change with it, and what spells it in another way goes."""
    old = labels.regions.text
    changed = (texts != old) & old.present
    of_regions, lost = _retexted_column(labels.regions.extra, changed, old, texts)
    labels.flag_regions(log, "lost-extra", lost, cause="fields that spell the old text were dropped", cure="")
    of_pictures = labels.pictures.extra
    if changed.any() and not of_pictures.all_null:
        first = labels.offsets[:-1].clip(max=len(old) - 1)
        crops = (labels.pictures.kind == "word") & (labels.counts > 0) & ~of_pictures.matches(_ONLY_OF_A_CROP)
        of_pictures, lost = _retexted_column(of_pictures, crops & changed[first], old[first], texts[first])
        labels.flag_pictures(log, "lost-extra", lost, cause="fields that spell the old text were dropped", cure="")

    change = cache(partial(through, steps))
    of_regions = _rewritten(of_regions, "track_text", partial(_with_track_text, change))
    of_pictures = _rewritten(of_pictures, SPARE_TEXTS, partial(_with_spare_texts, change))
    of_pictures = _rewritten(of_pictures, "alphabet", partial(_with_alphabet, change))
    return labels.with_regions(text=texts, extra=of_regions).with_pictures(extra=of_pictures)


def _retexted_column(column: Texts, changed: Mask, old: Texts, new: Texts) -> tuple[Texts, Mask]:
    """And where it has lost something."""
    changed = changed & column.matches(_MAY_REPEAT)
    results = list(map(_retexted, column[changed], old[changed], new[changed]))
    lost = changed.copy()
    lost[changed] = [has_lost for _, has_lost in results]
    return column.changed(changed, (kept for kept, _ in results)), lost


def _retexted(kept: str, old: str, new: str | None) -> tuple[str | None, bool]:
    dropped = []

    def revised(key: str, value: Any) -> Any:
        words = _words_of(key)
        # A short text or a number may equal another field by chance.
        if value == old and (words & _TEXTS or _is_telling(old)):
            return new or ""
        if isinstance(value, list) and words & _TEXTS and old in value:
            return [new or "" if item == old else item for item in value]
        miscounted = words & _PLACES_OF_CHARACTERS and len(old) != len(new or "")
        if miscounted or (words & _SPELLINGS and isinstance(value, list | str)) or value == list(old):
            dropped.append(key)
            return _GONE
        return value

    return _revised(kept, revised, spared=_NO_COPIES), bool(dropped)


def _is_telling(text: str) -> bool:
    return sum(map(str.isalpha, text)) >= 2 and text.lower() not in ("true", "false", "yes", "no", "ok", "text")


def _revised(kept: str, revise: Callable[[str, Any], Any], *, spared: frozenset[str] = frozenset()) -> str | None:
    """With what `revise` makes of each key and value, at any depth. Classes stay as they are."""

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

    owners = extra.decode(kept)
    for owner, values in owners.items():
        if isinstance(values, dict) and owner not in _OWN:
            owners[owner] = inside(owner, values)
    return _packed(owners)


def _packed(owners: Values) -> str | None:
    filled = {owner: values for owner, values in owners.items() if values != {}}
    return extra.encode(filled) if filled else None


def _rewritten(column: Texts, key: str, rewrite: Callable[[Values], None]) -> Texts:
    def rewritten(kept: str) -> str | None:
        owners = extra.decode(kept)
        rewrite(owners)
        return _packed(owners)

    chosen = column.contains(f'"{key}"')
    return column.changed(chosen, column[chosen].map(rewritten))


def _inner(values: Any, *keys: str) -> Values:
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values if isinstance(values, dict) else {}


def _with_track_text(change: Callable[[str], str], owners: Values) -> None:
    _change_in_place(_inner(owners, tracks.OWNER), ["track_text"], change)


def _with_spare_texts(change: Callable[[str], str], owners: Values) -> None:
    texts = _inner(owners, tracks.OWNER, headers.KEY, SPARE_TEXTS)
    _change_in_place(texts, list(texts), change)


def _change_in_place(values: Values, keys: list[str], change: Callable[[str], str]) -> None:
    """A track without a text is not scored, so one whose text is used up loses it."""
    for key in keys:
        old = values.get(key)
        if isinstance(old, str) and old not in tracks.MARKS and (new := change(old)) != old:
            values[key] = new
            if not new.strip() or new in tracks.MARKS:
                del values[key]


def _with_alphabet(change: Callable[[str], str], owners: Values) -> None:
    """The numbers in `rec` must be able to spell the new texts."""
    header = _inner(owners, "bezier", headers.KEY)
    alphabet = header.get("alphabet")
    if isinstance(alphabet, str) and alphabet != ALPHABETS["96"]:
        wider = "".join(dict.fromkeys(alphabet + "".join(map(change, alphabet))))
        outgrown = alphabet == ALPHABETS["37"] and wider != alphabet and wider.isascii()
        if len(wider) > len(set(alphabet)):
            header["alphabet"] = ALPHABETS["96"] if outgrown else alphabet + wider[len(set(alphabet)) :]


def for_new_outlines(labels: Labels, chosen: Mask, log: Log) -> Labels:
    """These regions without what tells of their outline, their text or their identity, which are about to change."""
    column = labels.regions.extra
    chosen = chosen & column.present
    general = column.changed(chosen, map(_general, column[chosen], labels.regions.text[chosen]))
    lost = chosen.copy()
    lost[chosen] = column[chosen].map(_meaning) != general[chosen].or_else("{}").map(_meaning)
    cause = "fields that tell of the old outline or its text were dropped"
    labels.flag_regions(log, "lost-extra", lost, cause=cause, cure="", severity="info")
    return labels.with_regions(extra=general)


def _meaning(kept: str) -> str:
    return extra.meaning(kept).decode()


def _general(kept: str, text: str | None) -> str | None:
    def revised(key: str, value: Any) -> Any:
        words = _words_of(key)
        is_copy = text is not None and text in (value if isinstance(value, list) else [value])
        if is_copy and (words & _TEXTS or _is_telling(text or "")):
            return _GONE
        is_particular = key.lower() in _IDS or words & (_PLACES | _SPELLINGS) or key == "corners"
        return _GONE if is_particular or _has_numbers(value) else value

    return _revised(kept, revised)


def _has_numbers(value: Any) -> bool:
    """A list of numbers is nearly always a place."""
    if not isinstance(value, list):
        return False
    return any(type(item) in (int, float) or isinstance(item, dict) or _has_numbers(item) for item in value)


def shared(column: Sequence[str | None]) -> str | None:
    """What all these values of `extra` agree on."""
    if len(set(column)) == 1:
        return column[0]
    return _packed(reduce(_agreed, map(extra.decode, column)))


def _agreed(ours: Values, theirs: Values) -> Values:
    agreed = {}
    for key, value in ours.items():
        if key in theirs and value == theirs[key]:
            agreed[key] = value
        elif isinstance(value, dict) and (inner := _agreed(value, _inner(theirs, key))):
            agreed[key] = inner
    return agreed
