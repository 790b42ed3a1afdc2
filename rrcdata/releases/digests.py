"""A few short digests for each picture, which a conversion leaves alone. They can only confirm a guess at a label.

The digest of a picture is a sum over its regions, so their order does not matter. The table of releases holds
these digests, so it must be made again if anything here changes.
"""

from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes

Hashes = NDArray[np.uint64]
Digests = NDArray[Any]  # a row for each picture, of the type SCENE
SCENE = np.dtype(
    [
        ("regions", "<u2"),
        ("ignored", "<u2"),
        ("boxes", "<u4"),  # the bounding boxes of all regions; 0 if there are none
        ("cared_boxes", "<u4"),  # those of the regions that are not do-not-care
        ("outlines", "<u2"),
        ("texts", "<u2"),  # 0 if there are none
    ]
)
_FARTHEST = 2**30


def comparable(labels: Labels) -> Labels:
    """What a release is compared by: the labelled pictures, and in each the one level that is scored."""
    labelled = labels.keep_pictures(labels.pictures.labelled)
    return labelled.keep_regions(~labelled.accompanying())


def box_digests(labels: Labels) -> set[int]:
    """The `boxes` and `cared_boxes` of the pictures that have any. They are quick to get, and rule out most labels."""
    boxes = _box_hashes(labels.regions.shapes)
    sums = np.concatenate([_sums(labels, boxes), _sums(labels, boxes, ~labels.regions.ignore)])
    return set(sums.astype(SCENE["boxes"]).tolist()) - {0}


def scene_digests(labels: Labels) -> Digests:
    regions = labels.regions
    boxes = _box_hashes(regions.shapes)
    texts = text_hashes(regions.text)
    digests = np.zeros(len(labels.pictures), SCENE)
    digests["regions"] = labels.counts
    digests["ignored"] = labels.per_picture(regions.ignore)
    digests["boxes"] = _sums(labels, boxes)
    digests["cared_boxes"] = _sums(labels, boxes, ~regions.ignore)
    digests["outlines"] = _sums(labels, _outline_hashes(regions.shapes))
    # With its box mixed in, a text that went to another region is a change, and equal texts have other digests.
    digests["texts"] = _sums(labels, _mixed(boxes + texts), ~regions.ignore & (texts != 0))
    return digests


def text_hashes(texts: Texts) -> Hashes:
    """0 for no text. Blanks at the ends do not count, since some formats cannot keep them."""
    hashes = {text: _text_hash((text or "").strip()) for text in texts.distinct()}
    return np.fromiter(map(hashes.__getitem__, texts), np.uint64, len(texts))


def _text_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) if text else 0


def _box_hashes(shapes: Shapes) -> Hashes:
    bounds = shapes.bounds()
    return _mixed(_point_hashes(bounds[:, :2]) + _mixed(_point_hashes(bounds[:, 2:])))


def _outline_hashes(shapes: Shapes) -> Hashes:
    """A sum over the edges, which is the same from any corner, in either direction and with a point repeated."""
    starts = _point_hashes(shapes.xy)
    ends = starts[shapes.following()]
    edges = _mixed(starts + ends) * (starts != ends)
    return _mixed(shapes.reduce(np.add, edges, 0))


def _point_hashes(points: Floats) -> Hashes:
    """Of the nearest whole pixel."""
    pixels = np.floor(np.nan_to_num(points).clip(-_FARTHEST, _FARTHEST) + 0.5)
    x, y = (pixels + _FARTHEST).astype(np.uint64).T
    return _mixed(x << np.uint64(32) | y)


def _mixed(values: Hashes) -> Hashes:
    """The last step of SplitMix64, after which each bit depends on all the bits that went in."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)


def _sums(labels: Labels, hashes: Hashes, among: Mask | bool = True) -> Hashes:
    running = np.zeros(len(hashes) + 1, np.uint64)
    np.cumsum(hashes * among, out=running[1:])
    return np.diff(running[labels.offsets])
