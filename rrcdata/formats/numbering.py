"""COCO's picture numbers, by which alone a result list names its pictures."""

from rrcdata.core import extra
from rrcdata.core.labels import Labels


def kept_numbers(labels: Labels) -> list[int] | None:
    """The numbers that the source gave its pictures, if all have one and no two the same."""
    numbers = []
    for kept in labels.pictures.extra:
        number = extra.unpack("coco", kept).get("id", extra.unpack("cocotext", kept).get("id"))
        if number is None or isinstance(number, dict | list):
            return None
        numbers.append(number)
    return numbers if len(set(numbers)) == len(numbers) else None


def picture_numbers(labels: Labels) -> list[int]:
    return kept_numbers(labels) or list(range(1, len(labels.pictures) + 1))


def only_numbered(labels: Labels) -> bool:
    """Whether this came from a result list whose numbers were not resolved to pictures."""
    numbers = None if any(labels.pictures.file_name) else kept_numbers(labels)
    return bool(numbers) and list(map(str, numbers or ())) == labels.pictures.id.tolist()
