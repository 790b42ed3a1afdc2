"""How a stored table remembers where its pictures are.

The file's metadata lists the folders. A picture lies in the first of them under its `file_name`, unless its `extra`
has a note that says otherwise. Names, unlike row numbers, stay true when another tool filters or sorts the table.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.labels import Labels
from rrcdata.core.places import NO_SEARCH, PictureFile, PictureFiles, Store

_OWNER = "rrcdata.picture"


class RememberedFolder(NamedTuple):
    store: Store | None  # None if it may not be read
    prefix: str = ""  # of a folder inside a zip


def with_notes(labels: Labels, folders: Sequence[Store]) -> Labels:
    """With a note for each row whose picture is not where the rule would look."""
    if not folders:
        return labels
    pictures = labels.pictures
    places = pictures.picture
    numbers = {store: number for number, store in enumerate(folders)}
    usual = places.in_stores([store for store in places.stores if store == folders[0]])
    usual &= places.name.where(lambda name: name.isascii() or folders[0].lasting_name(name) == name, among=usual)
    elsewhere = places.present & ~pictures.embedded & ~(usual & (places.name == pictures.file_name))
    # The first folder may have another source's picture under the name of one that was not found.
    mistakable = pictures.file_name.where(folders[0].may_have, among=~places.present)

    def noted(kept: str | None, file: PictureFile | None) -> str | None:
        if file is None:
            return extra.amend(_OWNER, kept, {"folder": None})
        return extra.amend(_OWNER, kept, {"folder": numbers[file.store], "name": file.store.lasting_name(file.name)})

    odd = elsewhere | mistakable
    return labels.with_pictures(extra=pictures.extra.changed(odd, map(noted, pictures.extra[odd], places[odd])))


def with_remembered(labels: Labels, folders: Sequence[RememberedFolder]) -> Labels:
    """With the places that the rule and the notes give, and without the notes."""
    if folders:
        labels = labels.with_pictures(search=NO_SEARCH)
    pictures = labels.pictures
    names = pictures.file_name.replaced(pictures.picture.present, None)
    remembered = None
    if folders:
        store, prefix = folders[0]
        remembered = PictureFiles.within(store, names.map(prefix.__add__) if prefix else names)
    mentioned = pictures.extra.contains(f'"{_OWNER}"')
    noted = pictures.extra.where(lambda kept: _OWNER in extra.decode(kept), among=mentioned)
    if not noted.any():
        return labels.with_pictures(remembered=remembered)
    files = list(remembered or [None] * len(pictures))
    kept = []
    for row in np.flatnonzero(noted).tolist():
        values = extra.decode(pictures.extra[row])
        files[row] = _place(values.pop(_OWNER), folders)
        kept.append(extra.encode(values) if values else None)
    return labels.with_pictures(remembered=files, extra=pictures.extra.changed(noted, kept))


def _place(note: object, folders: Sequence[RememberedFolder]) -> PictureFile | None:
    match note:
        case {"folder": int(number), "name": str(name)} if 0 <= number < len(folders):
            store, prefix = folders[number]
            return PictureFile(store, prefix + name) if store else None
    return None
