"""Giving predictions the keys by which the portal knows their pictures."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import PLACES_KEPT, Log, Place, refusal
from rrcdata.core.ids import base_name, id_of, last_number, pair_ids, unique_numbers
from rrcdata.core.labels import Labels, Pictures
from rrcdata.formats.coco.numbering import only_numbered
from rrcdata.scoring.inferred import refuse_if_astray
from rrcdata.scoring.mismatches import flag_other_sizes
from rrcdata.scoring.picture_ids import CROP_NUMBER, pair_pictures

_ONLY_A_NUMBER = re.compile("(?:img_|word_|test_)?[0-9]+")  # as entries name pictures, whatever those are called
WRITTEN_EMPTY = "An empty result was written. If the model found nothing there, that is right."


def keyed_by_own_names(key: Callable[[str], str], found: Labels, log: Log) -> Labels:
    if only_numbered(found):
        cure = "Name the COCO file that it was made with, as in --from coco:images=TEST.json, or give --gt."
        raise refusal("numbered-pictures", *found.source_places, cure=cure)
    ids = found.pictures.id.tolist()
    return _renamed(found, ids, list(map(key, ids)), log).in_natural_order()


def keyed_by_truth(found: Labels, truth: Labels, known: list[str], log: Log) -> Labels:
    """`known` are the keys of the truth's pictures."""
    ids = found.pictures.id.tolist()
    has_two_numbers = all(map(CROP_NUMBER.fullmatch, known))  # as ArT's crops do, so the last alone says nothing
    names = ids if only_numbered(found) or has_two_numbers else _by_number(ids, truth.pictures.id.tolist())
    if truth.unlabelled:
        _flag_other_names(found, names, log)
    found = found.with_pictures(id=names)
    paired = pair_pictures(truth, found, log)
    log.check()
    flag_other_sizes(truth, found, paired, log)
    log.check()
    guessed = sum(name != own for name, own in zip(names, ids, strict=True))
    if 2 * guessed > len(ids):
        refuse_if_astray(truth, found, paired)
    return _renamed(found, ids, [known[i] for i in paired], log)


def _by_number(ids: list[str], truth_ids: list[str]) -> list[str]:
    """Ids that do not pair take that of the one picture of the truth with the same number."""
    unique = {number: truth_ids[i] for number, i in unique_numbers(truth_ids).items()}
    paired = zip(ids, pair_ids(ids, truth_ids), strict=True)
    return [truth_ids[row] if row >= 0 else unique.get(last_number(name), name) for name, row in paired]


def _flag_other_names(found: Labels, names: list[str], log: Log) -> None:
    """Without labels, only their names show that the predictions are for other pictures, such as the training set."""

    def differ(own: str, name: str) -> bool:
        plain = base_name(id_of(own)).lower()
        return plain != base_name(id_of(name)).lower() and not _ONLY_A_NUMBER.fullmatch(plain)

    other = np.array(list(map(differ, found.pictures.id, names)), bool)
    cure = "Check that the model ran on these test pictures."
    found.flag_pictures(log, "paired-by-number", other, names.__getitem__, cure=cure, severity="warning")


def _renamed(found: Labels, ids: list[str], keys: list[str], log: Log) -> Labels:
    """`ids` are the names that the predictions came with. Refuses unless each picture has a key of its own."""
    keyless = np.array([not key for key in keys], bool)
    cause = "its name has no number, by which the portal knows pictures"
    found.flag_pictures(log, "wrong-name", keyless, cause=cause, cure="Rename it, as in img_1.")
    found.flag_pictures(log, "name-clash", shared_keys(keys) & ~keyless, keys.__getitem__)
    log.check()

    # That img_7 becomes 7 goes without saying.
    surprising = np.array(
        [own != key and not own.endswith(f"_{key}") for own, key in zip(ids, keys, strict=True)], bool
    )
    found.flag_pictures(log, "packed", surprising, keys.__getitem__, cause="named by the portal's number")
    found.flag_pictures(log, "no-predictions", ~found.pictures.labelled, cure=WRITTEN_EMPTY)
    return found.with_pictures(id=keys, file_name=None, labelled=True)


def shared_keys(keys: list[str]) -> Mask:
    """Mark every picture whose key another has too."""
    uses = Counter(keys)
    return np.array([uses[key] > 1 for key in keys], bool)


def with_empty_results(labels: Labels, truth: Labels, known: list[str], log: Log) -> Labels:
    answered = set(labels.pictures.id.tolist())
    absent = {key: own for key, own in zip(known, truth.pictures.id, strict=True) if key not in answered}
    if not absent:
        return labels
    places = (Place(image=own) for own in islice(absent.values(), PLACES_KEPT))
    log.add("no-predictions", *places, count=len(absent), cure=WRITTEN_EMPTY)
    kinds = labels.pictures.kind if answered else truth.pictures.kind
    empty = Labels.without_regions(Pictures.of(len(absent), id=list(absent), kind=kinds[0]))
    return Labels.concat([labels, empty])
