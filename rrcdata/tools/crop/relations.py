"""Which pictures of a large dataset are related, found without holding its regions or its pictures' bytes."""

import hashlib
import os
from collections import Counter

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.columns import Blobs
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFiles
from rrcdata.core.repeats import Repeats
from rrcdata.core.tracks import from_video
from rrcdata.files.relatives import as_released, backgrounds, may_relate_by_name, related_groups
from rrcdata.files.spool import Spool
from rrcdata.files.stores import contents_of


def overview_of(batches: Spool) -> Spool:
    """The pictures, with just what `related_groups` goes by. A digest stands in for the bytes of each."""
    doubtful = _shared_sizes(batches)

    def outline(batch: Labels) -> Labels:
        places = batch.pictures.picture
        hashed = places.present if doubtful is None else np.isin(_file_sizes(places), doubtful)
        digests = [hashlib.sha256(content).digest() for content in contents_of(places[hashed])]
        stand_ins = PictureFiles.carried("", Blobs.repeat(None, len(places)).changed(hashed, digests))
        return batch.keep_regions(_telling_regions(batch)).with_regions(shapes=None).with_pictures(picture=stand_ins)

    return Spool(map(outline, batches.shown_as("comparing pictures")))


def groups_of(overview: Spool) -> dict[str, str]:
    """The name of each picture's group, by its background or else its id. Those that join no other are not in it."""
    # In most sets only identical files can be related, and the others need not be held.
    candidates = overview.whole() if any(map(may_relate_by_name, overview)) else _identical_files(overview)
    members = backgrounds(candidates).or_else(candidates.pictures.id).tolist()
    names = related_groups(candidates, members).names
    sizes = Counter(names)
    return {own: name for own, name in zip(members, names, strict=True) if sizes[name] > 1}


def _file_sizes(places: PictureFiles) -> Ints:
    """-1 for a picture that is missing. The others are files."""
    return np.array([os.path.getsize(file.path) if file else -1 for file in places], np.int64)


def _shared_sizes(batches: Spool) -> Ints | None:
    """The sizes that several files have, so that only those are read. None if not all pictures are files."""
    if any(store.path("") is None for batch in batches for store in batch.pictures.picture.stores):
        return None
    every_size = np.concatenate([_file_sizes(batch.pictures.picture) for batch in batches])
    sizes, uses = np.unique(every_size, return_counts=True)
    shared: Ints = sizes[(uses > 1) & (sizes >= 0)]
    return shared


def _telling_regions(batch: Labels) -> Mask:
    """A crop's text tells its twins from chance, and one word shows a frame of a video, or a rendering."""
    crops = (batch.pictures.kind == "word") | batch.pictures.extra.contains('"crop"')
    telling: Mask = crops[batch.owner]
    rendered = as_released(batch) & backgrounds(batch).present[batch.owner]
    for signs in map(np.flatnonzero, (from_video(batch), rendered)):
        first_of_picture = np.diff(batch.owner[signs], prepend=-1) > 0
        telling[signs[first_of_picture]] = True
    return telling


def _identical_files(overview: Spool) -> Labels:
    repeats = Repeats()
    repeated: set[bytes] = set()
    for digests in (batch.pictures.picture.content for batch in overview):
        known = digests[digests.present]
        repeated.update(known[repeats.earlier(known) >= 0])

    def twins(batch: Labels) -> Labels:
        return batch.keep_pictures(np.array([own in repeated for own in batch.pictures.picture.content], bool))

    return Labels.concat(list(map(twins, overview)))
