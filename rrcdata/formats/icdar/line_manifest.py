"""The manifest beside lines of points that would be misread without it.

It names their format and its options, and has a checksum of each label file, since it can outlive what it describes.
"""

import json
import posixpath
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import stem
from rrcdata.files.source import Source
from rrcdata.files.staging import Output
from rrcdata.formats.icdar.line_options import LineOptions, PolygonOptions, RectangleOptions
from rrcdata.formats.icdar.line_syntax import SYNTAXES, Syntax
from rrcdata.formats.parsing.fields import Fields
from rrcdata.formats.parsing.json_files import INVALID
from rrcdata.formats.parsing.picture_texts import PictureTexts
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES

NAME = "lines.manifest.json"  # for the files of one folder; a single label file's has that file's stem before it


class Manifest(NamedTuple):
    where: str
    spec: str  # as --from takes it

    @property
    def syntax(self) -> Syntax:
        return SYNTAXES[self.spec.partition(":")[0]]


class Claims(NamedTuple):
    """What manifests say of the label files of a source."""

    files: dict[Manifest, list[str]]  # those that they know by name or by content, under one manifest of each spec
    settled: Manifest | None = None  # where all the files are as they were written, and in one way


class _Document(msgspec.Struct):
    format: str
    checksums: dict[str, int]  # by base name


_claims: WeakKeyDictionary[Source, Claims] = WeakKeyDictionary()  # every format of the family asks


def spec_of(name: str, fields: Fields, options: LineOptions) -> str:
    """The format with the options that settle what its lines mean."""
    spec = f"{name}:fields={fields}"
    if isinstance(options, RectangleOptions):
        return f"{spec},box={options.box or 'corners'}"
    if isinstance(options, PolygonOptions):
        return f"{spec},order={options.order}"
    return spec


def claims_on(source: Source) -> Claims:
    if source not in _claims:
        _claims[source] = _compare(source)
    return _claims[source]


def _compare(source: Source) -> Claims:
    by_spec: dict[str, Manifest] = {}
    by_name = {}
    by_content = {}
    for folder, where, document in _documents(source):
        manifest = by_spec.setdefault(document.format, Manifest(where, document.format))
        for name, checksum in document.checksums.items():
            by_name[folder, name] = manifest
            by_content[folder, checksum] = manifest
    if not by_spec:
        return Claims({})
    files = defaultdict(list)
    writers = set()
    for folder, name, checksum in _checksums(source):
        writer = by_content.get((folder, checksum))
        writers.add(writer)
        if claimant := writer or by_name.get((folder, name)):
            files[claimant].append(posixpath.join(folder, name))
    return Claims(files, writers.pop() if len(writers) == 1 else None)


def _checksums(source: Source) -> Iterator[tuple[str, str, int]]:
    """For each label file that is not empty, with its folder and base name. Line ends and encodings do not count."""
    texts = PictureTexts(source, TEXT_SUFFIXES, Log())
    for file in texts.read(texts.names, Log()):
        if content := "\n".join(filter(None, file.lines)):
            folder, name = posixpath.split(file.name)
            yield folder, name, zlib.crc32(content.encode(errors="replace"))


def _documents(source: Source) -> Iterator[tuple[str, str, _Document]]:
    """Each with its folder within the source, and its name for messages."""
    if source.is_file:
        for name in (NAME, _own_manifest(source.path.name)):
            path = source.path.with_name(name)
            if path.is_file():
                yield "", str(path), _decoded(path.read_bytes(), str(path))
        return
    for name in source.names:
        if name.endswith(NAME):
            yield posixpath.dirname(name), source.where(name), _decoded(source.read(name), source.where(name))


def _decoded(data: bytes, where: str) -> _Document:
    try:
        document = msgspec.json.decode(data, type=_Document)
    except INVALID:
        document = None
    if document is None or document.format.partition(":")[0] not in SYNTAXES:
        cause = "the manifest does not name the format and the checksums of the label files beside it"
        raise refusal("bad-file", Place(where), cause=cause, cure="Remove it, and name the format with --from.")
    return document


def write_manifests(out: Output, written: Source, spec: str) -> None:
    """Write a manifest into each folder, since that may later be read by itself."""
    by_folder: dict[str, dict[str, int]] = defaultdict(dict)
    for folder, name, checksum in _checksums(written):
        by_folder[folder][name] = checksum
    own_name = _own_manifest(out.main) if out.single_file else NAME
    for folder, checksums in by_folder.items():
        name = out.folder + posixpath.join(folder, own_name)
        content = json.dumps({"format": spec, "checksums": checksums}) + "\n"
        out.stage.reserve(name)
        (out.stage.folder / name).write_text(content, encoding="utf-8", newline="")
    cause = f"these lines could be read in another way, so {own_name} says that they are {spec}"
    cure = "Keep it with them for rrcdata. Leave it out for the portal, and for a script that opens every file."
    out.log.add("assumed-reading", cause=cause, cure=cure)


def remove_old_manifest(out: Output) -> None:
    """Remove the manifest of a single file that is replaced. A folder's goes with the rest of the old result."""
    root = out.stage.root
    name = out.folder + _own_manifest(out.main)
    if out.single_file and root and (root / name).is_file():
        out.stage.remove_with_commit([name])


def _own_manifest(label_file: str) -> str:
    return f"{stem(label_file)}.{NAME}"
