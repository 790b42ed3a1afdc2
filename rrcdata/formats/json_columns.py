"""JSON made a column at a time, at a fraction of the cost of making Python objects and encoding those.

Each function returns a column that has one JSON value in each row, spelled as msgspec spells it.
"""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from pyarrow._compute import JoinOptions, call_function

from rrcdata.core import arrow
from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.columns import Texts


def values(items: Sequence[Any]) -> Texts:
    """Null stays null."""
    if items and items[0] is None and items.count(None) == len(items):  # as most optional columns are
        return Texts.repeat(None, len(items))
    encoded = msgspec.json.encode(items).decode()[1:-1]
    if items and not any(sign in encoded for sign in '"[{n'):  # then every comma stands between two numbers
        return Texts.of([encoded]).split(",")
    return Texts.of([None if item is None else _encoded(item) for item in items])


def strings(texts: Texts) -> Texts:
    escaped = texts.matches(r'["\\\x00-\x1f]')
    return texts.between('"', '"').changed(escaped, map(_encoded, texts[escaped]))


def _encoded(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def numbers(flat: Floats) -> Texts:
    """Whole numbers have no decimal point."""
    whole = (flat == np.rint(flat)) & (np.abs(flat) < 2**62)
    integers = Texts(arrow.cast(arrow.from_numbers(np.where(whole, flat, 0).astype(np.int64)), Texts.TYPE))
    return integers if whole.all() else values(flat.tolist()).replaced(whole, integers)


def lists(items: Texts, offsets: Ints) -> Texts:
    """Row `i` has the items from `offsets[i]` to `offsets[i + 1]`."""
    return _glued("[", items.joined(offsets, ","), "]")


def objects(**members: Texts) -> Texts:
    """A member that is null is left out. Where the first one is, so is the whole object."""
    (first_key, first), *others = members.items()
    parts: list[Texts | str] = []
    for key, column in others:
        if column.present.all():  # gluing copies, so it is done once where that will do
            parts += [f',"{key}":', column]
        elif not column.all_null:
            parts.append(_glued(f',"{key}":', column))
    return _glued(f'{{"{first_key}":', first, *parts, "}", nulls="replace").replaced(~first.present, None)


def as_list(items: Texts) -> bytes:
    """The whole column as one list."""
    return bytes(lists(items, np.array([0, len(items)])).array[0].as_buffer())


def _glued(*parts: Texts | str, nulls: str = "emit_null") -> Texts:
    arguments = [part.to_arrow() if isinstance(part, Texts) else _scalar(part) for part in parts]
    return Texts(call_function("binary_join_element_wise", [*arguments, _scalar("")], JoinOptions(nulls)))


def _scalar(text: str) -> Any:
    return arrow.from_texts([text])[0]
