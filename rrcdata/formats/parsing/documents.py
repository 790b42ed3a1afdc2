"""Shared by the formats that are documents: one for many pictures, or one for each."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, RrcdataError, UsageError
from rrcdata.core.ids import id_of, ids_of, relative_name
from rrcdata.core.labels import Labels
from rrcdata.files.progress import progress
from rrcdata.files.source import Source, common_folder
from rrcdata.formats.parsing.label_files import documents
from rrcdata.formats.parsing.preview import FilePreview


def read_each(
    source: Source,
    suffixes: tuple[str, ...],
    fits: Callable[[FilePreview], bool],
    read: Callable[[FilePreview], Labels],
    log: Log,
    quiet: Sequence[str] = (),
) -> Labels:
    """Read every fitting file. Where they lie in different folders, those become part of the ids and names."""
    parts = {}
    for preview in documents(source, suffixes, fits, log, quiet):
        try:
            parts[preview.name] = read(preview)
        except UsageError:
            raise
        except RrcdataError as error:
            log.extend(error.findings)
    shared = common_folder(list(parts))
    placed = [_within(part, name[len(shared) : name.rfind("/") + 1]) for name, part in parts.items()]
    return _tell_stems_apart(join(placed), log)


def read_each_picture(
    source: Source,
    suffixes: tuple[str, ...],
    fits: Callable[[FilePreview], bool],
    read: Callable[[FilePreview, str, Builder, Log], None],
    log: Log,
) -> Labels:
    """Read a format with a document for each picture, which is named after it."""
    builder, names, candidates = Builder(), [], source.select(suffixes)
    ids = dict(zip(candidates, ids_of(candidates), strict=True))
    for preview in progress(documents(source, suffixes, fits, log), len(candidates), "reading"):
        try:
            read(preview, ids[preview.name], builder, log)
            names.append(preview.name)
        except RrcdataError as error:
            if error.findings[0].code == "missing-extra":
                raise
            log.extend(error.findings)
    labels, shared = builder.build(), relative_name(common_folder(names))
    if not shared:
        return labels.in_natural_order()
    short_ids = Texts.of([name.removeprefix(shared + "/") for name in labels.pictures.id])
    file_names = Texts.of([name and name.removeprefix(shared + "/") for name in labels.pictures.file_name])
    return labels.with_pictures(id=short_ids, file_name=file_names).in_natural_order()


def by_confidence(labels: Labels) -> Labels:
    """For formats whose names do not tell truth from results."""
    return replace(labels, role="results") if len(labels.regions) and labels.regions.scored.all() else labels


def join(parts: Iterable[Labels]) -> Labels:
    return Labels.concat(list(parts) or [Builder().build()])


def _within(labels: Labels, folder: str) -> Labels:
    if not folder:
        return labels
    pictures = labels.pictures
    ids = Texts.of([folder + picture_id for picture_id in pictures.id])
    names = Texts.of([name and folder + relative_name(name) for name in pictures.file_name])
    return replace(labels, pictures=replace(pictures, id=ids, file_name=names))


def _tell_stems_apart(labels: Labels, log: Log) -> Labels:
    """`a.jpg` and `a.png` are two pictures, so their ids keep the extension."""
    ids, names = labels.pictures.id, labels.pictures.file_name
    if len(set(ids)) == len(ids):
        return labels
    rivals = Counter(id_of(name) for name in {relative_name(name) for name in names if name})
    shared = np.array([bool(name) and rivals[picture_id] > 1 for picture_id, name in zip(ids, names, strict=True)])
    labels.flag_pictures(log, "same-stem", shared, names.__getitem__)
    return labels.with_pictures(id=Texts.of([relative_name(names[i]) if s else ids[i] for i, s in enumerate(shared)]))
