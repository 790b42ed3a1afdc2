"""Make an entry in the table of standard releases from a whole copy. It replaces one of that name and edition.

python scripts/add_release.py COPY NAME --title TITLE --repository OWNER/NAME --commit HASH --path PATH --evidence TEXT
"""

import argparse
import sys
from pathlib import Path

import msgspec
import numpy as np

import rrcdata
from rrcdata.core.labels import Labels
from rrcdata.pipeline.dataset import unwrap
from rrcdata.releases import table
from rrcdata.releases.crops import crop_digests, crop_hashes, digest_of_all
from rrcdata.releases.digests import comparable, scene_digests
from rrcdata.releases.table import Edition, Entry


def edition_of(labels: Labels, **description: str) -> Edition:
    crops = bool((labels.pictures.kind == "word").all())
    hashes = crop_hashes(labels)
    entry = Entry(
        kind="word" if crops else "scene",
        pictures=len(labels.pictures),
        regions=len(labels.regions),
        ignored=int(labels.regions.ignore.sum()),
        all_texts=digest_of_all(hashes) if crops else "",
        **description,
    )
    digests = crop_digests(hashes) if crops else scene_digests(labels)
    return Edition(entry, digests, "\n".join(labels.pictures.id).encode())


def add(edition: Edition, folder: Path) -> None:
    known = table.read_table(folder) if (folder / table.ENTRIES).exists() else []
    editions = {each.entry.key: each for each in [*known, edition]}.values()
    arrays = {"names": np.frombuffer(b"\0".join(each.packed_names for each in editions), np.uint8)}
    for kind in sorted({each.entry.kind for each in editions}):
        arrays[kind] = np.concatenate([each.digests for each in editions if each.entry.kind == kind])
    entries = msgspec.json.encode([each.entry for each in editions])
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / table.PICTURES, **arrays)
    (folder / table.ENTRIES).write_bytes(msgspec.json.format(entries) + b"\n")
    table.read_table.cache_clear()


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("copy", help="the labels, in any format that rrcdata reads")
    parser.add_argument("name", help="such as ic15-test; a test set's name ends in -test")
    parser.add_argument("--title", required=True, help="such as 'ICDAR 2015 test'")
    parser.add_argument("--edition", default="", help="a few words, if the release has several editions")
    parser.add_argument("--repository", required=True, help="where the copy is from")
    parser.add_argument("--commit", required=True)
    parser.add_argument("--path", required=True, help="of the copy, in that repository")
    parser.add_argument("--evidence", required=True, help="how sure it is that the copy is the original")
    parser.add_argument("--from", dest="from_format", help="the copy's format, if it is not recognised")
    parser.add_argument("--encoding")
    parser.add_argument("--table", type=Path, default=table.FOLDER, help="the table's folder")
    given = vars(parser.parse_args(arguments))
    folder = given.pop("table")
    try:
        copy = rrcdata.read(given.pop("copy"), format=given.pop("from_format"), encoding=given.pop("encoding"))
    except rrcdata.RrcdataError as error:
        sys.exit(str(error))
    labels = comparable(unwrap(copy)).in_natural_order()
    if labels.role == "results" or not len(labels.regions):
        sys.exit("The copy holds predictions, or no regions. Name the release's ground truth.")
    edition = edition_of(labels, **given)
    add(edition, folder)
    entry = edition.entry
    print(f"{entry.key}: {entry.pictures} pictures, {entry.regions} regions, {entry.ignored} do-not-care")


if __name__ == "__main__":
    main(sys.argv[1:])
