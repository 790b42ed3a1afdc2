"""The `extra` columns: JSON objects that keep, under a format's name, what only that format knows."""

from collections.abc import Mapping
from typing import Any

import msgspec

from rrcdata.core import limits
from rrcdata.core.findings import misuse, refusal

# Says of a region that its confidence is a keyword's similarity, and so no sign of results. Any format may own it.
PLACED = "placed_keyword"
# Keys that say how a file was made, numbered, spelled or headed, not what is in a picture. Losing them loses no data.
BOOKKEEPING = frozenset({"id", "spelling", "header", "exif_frame", "lexicon_index", PLACED})
NO_MARK = "no mark"  # the `spelling` of a ### that its format takes for an ordinary text
_SET_ASIDE = " (of the source)"
_DECODER = msgspec.json.Decoder(dict[str, Any])


def set_aside(values: dict[str, Any], *reserved: str) -> dict[str, Any]:
    """A source's fields, with a mark after those whose names its reader needs for notes of its own."""
    if values.keys().isdisjoint(reserved):
        return values
    return {key + _SET_ASIDE if key in reserved else key: value for key, value in values.items()}


def as_named(values: dict[str, Any]) -> dict[str, Any]:
    """The inverse of `set_aside`, once the notes are taken out."""
    return {key.removesuffix(_SET_ASIDE): value for key, value in values.items()}


def pack(owner: str, values: Mapping[str, Any] | None) -> str | None:
    """The `extra` value that has these fields under one format's name; null if there are none."""
    return encode({owner: values}) if values else None


def encode(value: Mapping[str, Any]) -> str:
    text = msgspec.json.encode(value, enc_hook=_plain).decode()
    if len(text) > 2 * limits.NESTING and text.count("[") + text.count("{") > limits.NESTING and _too_deep(value):
        raise refusal("limit", cause=f"JSON is nested past the limit of {limits.NESTING} levels")
    return text


def decode(extra: str | None) -> dict[str, Any]:
    return {} if extra is None else _DECODER.decode(extra)


def unpack(owner: str, extra: str | None) -> dict[str, Any]:
    """What one format kept in an `extra` value."""
    values = None if extra is None else decode(extra).get(owner)
    return values if isinstance(values, dict) else {}


def amend(owner: str, extra: str | None, values: Mapping[str, Any]) -> str | None:
    """An `extra` value with more under one name."""
    if not values:
        return extra
    whole = decode(extra)
    own = whole.get(owner)
    whole[owner] = {**own, **values} if isinstance(own, dict) else dict(values)
    return encode(whole)


def as_placed(extra: str | None, owner: str = "lsvt") -> str | None:
    return amend(owner, extra, {PLACED: True})


def meaning(extra: str | None) -> bytes:
    """An `extra` value without its bookkeeping, in a form that compares."""
    items: dict[str, Any] = {}
    for owner, values in decode(extra).items():
        fields = values if isinstance(values, dict) else {"": values}
        items |= {f"{owner}.{key}": value for key, value in fields.items() if key not in BOOKKEEPING}
    return msgspec.json.encode(items, order="sorted")


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):  # as arrays, tensors and their scalars have
        raise misuse(f"`extra` cannot hold a {type(value).__name__}", "Use what JSON has.")
    return value.tolist()


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING):
        level = [
            child
            for item in level
            for child in (item.values() if isinstance(item, dict) else item)
            if isinstance(child, dict | list)
        ]
    return bool(level)
