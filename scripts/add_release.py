"""Make an entry in the table of standard releases from a whole copy. It replaces one of that name and edition.

python scripts/add_release.py COPY NAME --title TITLE --repository OWNER/NAME --commit HASH --path PATH --evidence TEXT
"""

import argparse
import sys
from pathlib import Path

import msgspec
import numpy as np
from lexicon_entries import add_lexicon

import rrcdata
from rrcdata.core.findings import misuse
from rrcdata.core.labels import Labels
from rrcdata.pipeline.dataset import unwrap
from rrcdata.releases import table
from rrcdata.releases.crops import crop_digests, crop_hashes, digest_of_all
from rrcdata.releases.digests import comparable, scene_digests
from rrcdata.releases.table import Edition, Entry

ABOUT = ("name", "title", "edition", "repository", "commit", "path", "evidence")


def edition_of(labels: Labels, **about: str) -> Edition:
    crops = bool((labels.pictures.kind == "word").all())
    hashes = crop_hashes(labels)
    entry = Entry(
        kind="word" if crops else "scene",
        pictures=len(labels.pictures),
        regions=len(labels.regions),
        ignored=int(labels.regions.ignore.sum()),
        all_texts=digest_of_all(hashes) if crops else "",
        **about,
    )
    digests = crop_digests(hashes) if crops else scene_digests(labels)
    return Edition(entry, digests, "\n".join(labels.pictures.id).encode())


def store(edition: Edition, folder: Path) -> None:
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


def add_labels(copy: str, format: str | None, folder: Path, encoding: str | None, **about: str) -> str:
    """Returns a line that describes the new entry."""
    labels = comparable(unwrap(rrcdata.read(copy, format=format, encoding=encoding))).in_natural_order()
    if labels.role == "results" or not len(labels.regions):
        raise misuse("the copy holds predictions, or no regions", "Name the release's ground truth.")
    edition = edition_of(labels, **about)
    store(edition, folder)
    entry = edition.entry
    return f"{entry.key}: {entry.pictures} pictures, {entry.regions} regions, {entry.ignored} do-not-care"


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
    parser.add_argument("--lexicon", choices=["weak", "strong", "generic"], help="the copy is a lexicon of this kind")
    parser.add_argument("--generic", help="for a weak lexicon, the official generic one")
    given = parser.parse_args(arguments)
    about = {key: getattr(given, key) for key in ABOUT}
    try:
        if given.lexicon:
            print(add_lexicon(given.copy, given.lexicon, given.generic, given.table, given.encoding, **about))
        else:
            print(add_labels(given.copy, given.from_format, given.table, given.encoding, **about))
    except rrcdata.RrcdataError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
