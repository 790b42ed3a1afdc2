"""The manifest beside lines of points that would be misread without it. It names their format and its options."""

import json
from typing import NamedTuple

import msgspec

from rrcdata.core.findings import Place, refusal
from rrcdata.core.ids import base_name, stem
from rrcdata.files.source import Source
from rrcdata.files.staging import Output
from rrcdata.formats.icdar.line_options import LineOptions, PolygonOptions, RectangleOptions
from rrcdata.formats.parsing.fields import Fields
from rrcdata.formats.parsing.label_files import label_files
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES

NAME = "lines.manifest.json"  # for a folder; a single label file's has that file's stem before it


class Manifest(NamedTuple):
    where: str
    spec: str  # as --from takes it
    covers: str  # how the names of its label files begin

    @property
    def format(self) -> str:
        return self.spec.partition(":")[0]


class _Document(msgspec.Struct):
    format: str


def spec_of(name: str, fields: Fields, options: LineOptions) -> str:
    """The format with the options that settle what its lines mean."""
    spec = f"{name}:fields={fields}"
    if isinstance(options, RectangleOptions):
        return f"{spec},box={options.box or 'corners'}"
    if isinstance(options, PolygonOptions):
        return f"{spec},order={options.order}"
    return spec


def manifests_of(source: Source) -> list[Manifest]:
    if not source.is_file:
        return [_read(source, name) for name in source.names if name.endswith(NAME)]
    nearby = (source.path.with_name(name) for name in (f"{stem(source.path.name)}.{NAME}", NAME))
    return [_read(Source(path), path.name)._replace(covers="") for path in nearby if path.is_file()][:1]


def _read(source: Source, name: str) -> Manifest:
    try:
        document = msgspec.json.decode(source.read(name), type=_Document)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        cause = "the manifest does not name the format of the label files beside it"
        cure = "Remove it, and name the format with --from."
        raise refusal("bad-file", Place(source.where(name), detail=str(error)), cause=cause, cure=cure) from None
    return Manifest(source.where(name), document.format, name.removesuffix(NAME))


def manifest_for_all(source: Source) -> Manifest | None:
    """One of the manifests, if they all say the same and leave no label file out."""
    manifests = manifests_of(source)
    if len({manifest.spec for manifest in manifests}) != 1:
        return None
    starts = tuple(manifest.covers for manifest in manifests)
    covered = "" in starts or all(name.startswith(starts) for name in label_files(source, TEXT_SUFFIXES))
    return manifests[0] if covered else None


def write_manifest(out: Output, spec: str) -> None:
    name = _name_in(out)
    out.stage.reserve(name)
    (out.stage.folder / name).write_bytes(json.dumps({"format": spec}).encode() + b"\n")
    cause = f"these lines could be read in another way, so {base_name(name)} says that they are {spec}"
    out.log.add("assumed-reading", cause=cause, cure="Keep it with them for rrcdata. No other program needs it.")


def remove_old_manifest(out: Output) -> None:
    root = out.stage.root
    if root and (root / _name_in(out)).is_file():
        out.stage.remove_with_commit([_name_in(out)])


def _name_in(out: Output) -> str:
    return f"{out.folder}{stem(out.main)}.{NAME}" if out.single_file else out.folder + NAME
