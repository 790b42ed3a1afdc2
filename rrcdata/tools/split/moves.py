"""Holding a stable split against the one that it replaces, since ids can change without the user noticing."""

import numpy as np

from rrcdata.core.findings import Log
from rrcdata.core.ids import base_name, pair_ids
from rrcdata.core.labels import Labels
from rrcdata.tools.split.dealing import Members, Recipe
from rrcdata.tools.split.part_lists import EarlierSplit
from rrcdata.tools.split.stable import guard_order, numbered_crops

_CURE = (
    "Keep the ids as they were: `merge --prefix --name` fixes the sources' names, and --group can capture the old id. "
    "To start afresh, write to a new folder."
)


def flag_moves(
    labels: Labels, members: Members, recipe: Recipe, earlier: EarlierSplit, log: Log, cure: str = _CURE
) -> None:
    """To leave a more guarded part is an error, unless the user has asked for another draw."""
    if not earlier.parts:
        return
    now = {row: part for part, index in members.items() for row in index.tolist()}
    is_same_draw = _is_same_draw(earlier, recipe)
    before = _earlier_places(labels, earlier, renamed_too=is_same_draw)
    moved = np.zeros(len(now), bool)
    exposed = np.zeros(len(now), bool)
    for row, (part, _) in before.items():
        moved[row] = part != now[row]
        exposed[row] = is_same_draw and guard_order(part) < guard_order(now[row])

    def detail(row: int) -> str:
        part, old_id = before[row]
        name = "it" if old_id == labels.pictures.id[row] else old_id
        return f"would be in {now[row]}, and {name} was in {part}"

    cause = "held out by the stable split that this one replaces, or named like a picture that was and is gone"
    labels.flag_pictures(log, "changed-part", exposed, detail, cause=cause, cure=cure, severity="error")
    labels.flag_pictures(log, "changed-part", moved & ~exposed, lambda row: f"was in {before[row][0]}")


def _is_same_draw(earlier: EarlierSplit, recipe: Recipe) -> bool:
    asked = {"stable": True, "seed": recipe.seed, "parts": recipe.parts, "folds": recipe.folds}
    return all(earlier.options.get(name) == value for name, value in asked.items())


def _earlier_places(labels: Labels, earlier: EarlierSplit, *, renamed_too: bool) -> dict[int, tuple[str, str]]:
    """By its row, the part and the id that a picture had. With `renamed_too`, also those that it may have had."""
    old = [(part, old_id) for part in sorted(earlier.parts, key=guard_order) for old_id in earlier.parts[part]]
    ids = labels.pictures.id.tolist()
    partners = pair_ids(ids, [old_id for _, old_id in old])
    # An id changes with its folders. Of the namesakes that are gone, the most guarded counts.
    gone: dict[str, int] = {}
    if renamed_too:
        for position in sorted(set(range(len(old))) - set(partners)):
            _, old_id = old[position]
            gone.setdefault(base_name(old_id), position)
    places = {}
    # Each `crop` and each LMDB gives its crops new ids, so those say nothing of what was where.
    renumbered = labels.pictures.extra.contains('"crop"') | numbered_crops(labels)
    for row in np.flatnonzero(~renumbered).tolist():
        position = partners[row] if partners[row] >= 0 else gone.get(base_name(ids[row]), -1)
        if position >= 0:
            places[row] = old[position]
    return places
