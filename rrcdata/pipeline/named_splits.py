"""Splits that a source gives only by the names of its files and folders, as in train.txt beside test.txt."""

from rrcdata.core.columns import Texts
from rrcdata.core.ids import stem
from rrcdata.core.labels import Labels
from rrcdata.core.splits import mixes_purposes, split_word
from rrcdata.files.source import Source, common_folder


def with_named_splits(labels: Labels, source: Source, *, lists: bool) -> Labels:
    """`lists` says that a label file holds many pictures, so that its own name may tell their split too."""
    pictures = labels.pictures
    if source.is_file or pictures.split.present.any():
        return labels
    files = [file or "" for file in pictures.file.tolist()]
    places = files if lists else [file[: file.rfind("/") + 1] for file in files]
    distinct = list(set(places))
    start = max(len(common_folder(distinct)), len(source.where("")))
    splits = {place: _split_of(place[start:]) for place in distinct}
    if not mixes_purposes(splits.values()):
        return labels
    return labels.with_pictures(split=Texts.of([splits[place] for place in places]))


def _split_of(path: str) -> str | None:
    return next(filter(None, map(split_word, stem(path).split("/"))), None)
