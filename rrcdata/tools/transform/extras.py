"""Editing the values of `extra`, which are JSON texts."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from rrcdata.core import extra
from rrcdata.core.columns import Texts

Values = dict[str, Any]


def packed(owners: Values) -> str | None:
    filled = {owner: values for owner, values in owners.items() if values != {}}
    return extra.encode(filled) if filled else None


def inner(values: Any, *keys: str) -> Values:
    """The object at this path, or an empty one."""
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values if isinstance(values, dict) else {}


def rewritten(column: Texts, key: str, rewrite: Callable[[Values], None]) -> Texts:
    """`rewrite` changes in place each value that has this key."""

    def of_one(stored: str) -> str | None:
        owners = extra.decode(stored)
        rewrite(owners)
        return packed(owners)

    chosen = column.contains(f'"{key}"')
    return column.changed(chosen, column[chosen].map(of_one))


def shared(column: Sequence[str | None]) -> str | None:
    """What all these values agree on."""
    if len(set(column)) == 1:
        return column[0]
    return packed(reduce(_agreed, map(extra.decode, column)))


def _agreed(ours: Values, theirs: Values) -> Values:
    agreed = {}
    for key, value in ours.items():
        if key in theirs and value == theirs[key]:
            agreed[key] = value
        elif isinstance(value, dict):
            nested = _agreed(value, inner(theirs, key))
            if nested:
                agreed[key] = nested
    return agreed
