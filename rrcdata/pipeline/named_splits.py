"""Splits that a source gives only by the names of its files and folders, as in train.txt beside test.txt."""

from rrcdata.core.columns import Texts
from rrcdata.core.ids import folder_prefix, stem
from rrcdata.core.labels import Labels
from rrcdata.core.splits import mixes_purposes, split_word
from rrcdata.files.source import Source, common_folder
from rrcdata.formats.contract import Reading


def with_named_splits(reading: Reading, source: Source, *, lists: bool) -> Reading:
    """For the pictures whose labels state none. `lists` says that a label file holds many pictures, so that its own
    name may tell their split too.
    """

    def place_of(file: str) -> str:
        return file if lists else folder_prefix(file)

    places = [] if source.is_file else list(set(map(place_of, reading.files)))
    start = max(len(common_folder(places)), len(source.where("")))
    splits = {place: _split_of(place[start:]) for place in places}
    if not mixes_purposes(splits.values()):
        return reading

    def with_splits(labels: Labels) -> Labels:
        named = Texts.for_each(labels.pictures.file, lambda file: splits.get(place_of(file or "")))
        return labels.with_pictures(split=labels.pictures.split.or_else(named))

    return reading._replace(batches=map(with_splits, reading.batches))


def _split_of(path: str) -> str | None:
    return next(filter(None, map(split_word, stem(path).split("/"))), None)
