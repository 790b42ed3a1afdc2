"""Cutting a stream of batches anew, so that what is written does not depend on how it was read."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import TypeVar

from rrcdata.core.labels import Labels

Item = TypeVar("Item")


def chunks(items: Iterable[Item], length: int) -> Iterator[list[Item]]:
    """Lists of this length, of which the last may be shorter. Python has `itertools.batched` only from 3.12 on."""
    remaining = iter(items)
    while chunk := list(islice(remaining, length)):
        yield chunk


def regrouped(batches: Iterable[Labels], regions: int) -> Iterator[Labels]:
    """The batches that `Labels.batches` would make of the whole."""
    waiting: list[Labels] = []
    for batch in batches:
        if len(batch.pictures) > regions or len(batch.regions) > regions:  # so that it is never copied whole
            pieces: Iterable[Labels] = batch.batches(regions)
        else:
            pieces = [batch]
        for piece in pieces:
            waiting.append(piece)
            if _size(waiting) > regions:
                *complete, rest = Labels.concat(waiting).batches(regions)
                yield from complete
                waiting = [rest]
    if waiting:
        yield from Labels.concat(waiting).batches(regions)


def _size(batches: list[Labels]) -> int:
    return max(sum(len(batch.pictures) for batch in batches), sum(len(batch.regions) for batch in batches))


def runs_of(batches: Iterable[Labels], pictures: int) -> Iterator[Iterator[Labels]]:
    """The stream in runs of this many pictures, each a stream of batches that must be used before the next."""
    for _, run in groupby(_numbered_pieces(batches, pictures), key=itemgetter(0)):
        yield map(itemgetter(1), run)


def _numbered_pieces(batches: Iterable[Labels], pictures: int) -> Iterator[tuple[int, Labels]]:
    passed = 0
    for batch in batches:
        start = 0
        while start < len(batch.pictures):
            run, already_in_run = divmod(passed, pictures)
            piece = batch.part(start, start + pictures - already_in_run)
            yield run, piece
            start += len(piece.pictures)
            passed += len(piece.pictures)
