"""COCO's picture numbers, by which alone a result list names its pictures."""

from itertools import count

from rrcdata.core import extra
from rrcdata.core.findings import Log
from rrcdata.core.ids import unique_numbers
from rrcdata.core.labels import Labels


def kept_numbers(labels: Labels) -> list[int] | None:
    """The numbers that the source gave its pictures, if all have one and no two the same."""
    numbers = []
    for kept in labels.pictures.extra:
        own = extra.unpack("coco", kept)
        number = own["id"] if "id" in own else extra.unpack("cocotext", kept).get("id")
        if number is None or isinstance(number, dict | list):
            return None
        numbers.append(number)
    return numbers if len(set(map(str, numbers))) == len(numbers) else None


def picture_numbers(labels: Labels) -> list[int]:
    """A test set gets the numbers in its names, so that results fit it whichever of its pictures a list has."""
    numbers = kept_numbers(labels)
    if not numbers and labels.unlabelled:
        numbers = _mostly_named_numbers(labels)
    return numbers or list(range(1, len(labels.pictures) + 1))


def named_numbers(labels: Labels) -> list[int] | None:
    """The numbers in the pictures' names, if each has one of its own."""
    own = _own_numbers(labels)
    return list(own.values()) if len(own) == len(labels.pictures) else None


def _mostly_named_numbers(labels: Labels) -> list[int] | None:
    """A few stray pictures come after the highest number, so that they shift none of the others."""
    own = _own_numbers(labels)
    if 2 * len(own) <= len(labels.pictures):
        return None
    further = count(max(own.values()) + 1)
    return [own[row] if row in own else next(further) for row in range(len(labels.pictures))]


def _own_numbers(labels: Labels) -> dict[int, int]:
    """By row, the number in each name that no other name has."""
    rows = unique_numbers(labels.pictures.id.tolist())
    return {row: int(number) for number, row in rows.items() if len(number) < 10}


def guessed_numbers(labels: Labels, log: Log) -> list[int]:
    """The numbers for a result list. A gap in the names is a picture without results, and must not shift the rest."""
    if (kept := kept_numbers(labels)) is not None:
        return kept
    named = named_numbers(labels)
    if named and min(named) > 0 and max(named) < 2 * len(named):
        numbers = named
        how = "by the numbers in their names"
    else:
        numbers = list(range(1, len(labels.pictures) + 1))
        how = "from 1 in their order"
    cure = "To be sure that those are the truth's numbers, add :images=TRUTH.json."
    log.add("numbered-pictures", cause=f"a result list has no names, so the pictures were numbered {how}", cure=cure)
    return numbers


def only_numbered(labels: Labels) -> bool:
    """Whether this came from a result list whose numbers were not resolved to pictures."""
    if any(labels.pictures.file_name):
        return False
    numbers = kept_numbers(labels)
    if not numbers:
        return False
    ids = labels.pictures.id.tolist()
    # Some tools put the picture's name there, which needs no resolving.
    return list(map(str, numbers)) == ids and all(map(str.isdecimal, ids))
