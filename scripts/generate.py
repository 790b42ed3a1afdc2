"""Write schemas/ and the generated parts of docs/ from the code. A test fails when they are stale.

python scripts/generate.py
"""

import dataclasses
import json
import re
import types
import typing
from pathlib import Path
from typing import Any

import msgspec

import rrcdata
from rrcdata.core import codes, limits
from rrcdata.core import schema as table
from rrcdata.core.findings import Result
from rrcdata.core.options import describe, spell
from rrcdata.core.profile import Profile
from rrcdata.formats.coco import cocotext, textocr
from rrcdata.formats.coco import reader as coco_reader
from rrcdata.formats.datasets import hiertext
from rrcdata.formats.icdar import lsvt, rects
from rrcdata.formats.labelling import labelme, labelstudio_tasks
from rrcdata.formats.registry import BUILT_IN, GROUPS
from rrcdata.formats.trainers import doctr, huggingface, mmocr, paddle
from rrcdata.pipeline.dataset import unwrap
from rrcdata.scoring.registry import PROTOCOLS
from rrcdata.submissions.registry import TASKS

ROOT = Path(__file__).resolve().parents[1]
OUTPUTS = {
    "failure": Result,
    "convert": rrcdata.Written,
    "merge": rrcdata.Changed,
    "info": rrcdata.Summary,
    "show": rrcdata.Shown,
    "roundtrip": rrcdata.RoundTrip,
    "evaluate": rrcdata.Evaluation,
    "compare": rrcdata.Comparison,
    "diff": rrcdata.Diff,
    "suspects": rrcdata.Suspects,
    "view": rrcdata.Viewer,
    "validate": rrcdata.Validation,
    "repair": rrcdata.Repaired,
    "submission-check": rrcdata.Verdict,
    "submission-pack": rrcdata.Packed,
    **{f"lexicon-{name}": rrcdata.WordList for name in ("weak", "generic", "charset")},
    "lexicon-strong": rrcdata.StrongLexicons,
    "lexicon-audit": rrcdata.Audit,
    "lexicon-apply": rrcdata.Applied,
    "split": rrcdata.Split,
    "filter": rrcdata.Filtered,
    "transform": rrcdata.Transformed,
    "duplicates": rrcdata.Duplicates,
    "crop": rrcdata.Cropped,
    "pseudo-label": rrcdata.PseudoLabelled,
}


def document(name, /, **members):
    return msgspec.defstruct(name, list(members.items()))


def hiertext_picture():
    """The reader leaves each inner list undecoded, so its records do not say what those hold."""
    kind = hiertext.Word
    for outer, key in [(hiertext.Line, "words"), (hiertext.Paragraph, "lines"), (hiertext.Picture, "paragraphs")]:
        inner = (key, list[kind]) if outer is hiertext.Picture else (key, list[kind] | None, None)
        kind = msgspec.defstruct(outer.__name__, [inner], bases=(outer,), kw_only=True)
    return kind


JSON_FORMATS = {
    "coco": msgspec.defstruct(
        "Dataset", [("images", list[coco_reader.Image]), ("annotations", list[coco_reader.Annotation], [])]
    )
    | list[coco_reader.Annotation],
    "lsvt": dict[str, list[lsvt.Item] | None],
    "rects": document("Picture", lines=list[rects.Item], chars=list[rects.Item]),
    "cocotext": document("Dataset", imgs=dict[str, cocotext.Image], anns=dict[str, cocotext.Annotation]),
    "hiertext": document("Dataset", annotations=list[hiertext_picture()]),
    "textocr": msgspec.defstruct(
        "Dataset", [("imgs", dict[str, textocr.Image]), ("anns", dict[str, textocr.Annotation], {})]
    ),
    "paddle-line": list[paddle.Item],
    "mmocr": document("Dataset", data_list=list[document("Entry", img_path=str, instances=list[mmocr.Instance])]),
    "doctr": dict[str, doctr.Page | str],
    "hf-line": huggingface.Row,
    "labelme": document("Picture", shapes=list[labelme.Shape]),
    "labelstudio": list[labelstudio_tasks.Task],
}


def printed(kind):
    """A result's type without the fields that `--json` leaves out."""
    if dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        shown = [item.name for item in dataclasses.fields(kind) if item.metadata.get("json", True)]
        return _PRINTED.setdefault(kind, document(kind.__name__, **{name: printed(hints[name]) for name in shown}))
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (tuple, types.UnionType):
        parts = tuple(map(printed, arguments))
        return tuple[parts] if origin is tuple else typing.Union[parts]  # noqa: UP007
    return kind


_PRINTED = {}


def json_schema(kind):
    """Readers keep unknown keys, and later releases may print more, so no object is closed."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(kind)}
    for definition in schema.get("$defs", {}).values():
        definition.pop("additionalProperties", None)
        definition.pop("description", None)
        definition["properties"].pop("(other keys)", None)
        definition["required"] = sorted(definition.get("required", []))
    return schema


def arrow_fields(fields):
    def kind(arrow):
        if hasattr(arrow, "value_type"):
            return {"list": kind(arrow.value_type)}
        return {"struct": arrow_fields(arrow)} if arrow.num_fields else str(arrow)

    return [{"name": field.name, "nullable": field.nullable, "type": kind(field.type)} for field in fields]


def schemas():
    yield "table", {"schema_version": table.SCHEMA_VERSION, "columns": arrow_fields(table.SCHEMA)}
    yield from ((f"formats/{name}", json_schema(kind)) for name, kind in JSON_FORMATS.items())
    yield from ((f"outputs/{name}", json_schema(printed(kind))) for name, kind in OUTPUTS.items())


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def capacities():
    """What each format holds when it is offered everything."""
    region = rrcdata.Region([(0, 0)] * 5, "a", confidence=1, script="Latin")
    offers = [
        unwrap(rrcdata.Dataset([rrcdata.Sample("gt_1_1", [region], kind=kind)], role=role))
        for kind in ("scene", "word")
        for role in ("truth", "results")
    ]
    shapes = {"polygon": "any", "quad": "4 points", "rotated": "rotated box", "rectangle": "box", "none": ""}
    for format in BUILT_IN.values():
        holds = [format.capacity(Profile.of(labels), format.options()) for labels in offers]
        also = {name: name for name in ("text", "ignore", "confidence", "script", "size", "pictures")}
        also["ignore"] = "do-not-care"
        more = [name for field, name in also.items() if any(getattr(each, field) != "no" for each in holds)]
        more += [name for name in ("levels", "split") if any(getattr(each, name) for each in holds)]
        kinds = dict.fromkeys(kind for each in holds for kind in each.kinds)
        shape = "14 points" if format.name == "ctw1500" else shapes.get(holds[0].shape, holds[0].shape)
        yield format.name, (", ".join(kinds), shape, ", ".join(more)) if format.write else ("", "", "It is read-only.")


def formats():
    held = dict(capacities())
    rows = {name: (f"`{name}`", f.summary, *held[name], f.verified) for name, f in BUILT_IN.items()}
    header = ["Name", "What it is", "Kinds", "Outline", "Also holds", "Checked against"]
    return "\n\n".join(
        f"### {group}\n\n" + markdown(header, [rows[name] for name in names]) for group, names in GROUPS.items()
    )


def options(entries):
    owners: dict[tuple[Any, ...], list[str]] = {}
    for entry in entries.values():
        for o in describe(entry.options):
            default = "" if o["default"] is None else f"`{spell(o['default'])}`"
            key = f"`{o['name']}`", default, " ".join(f"`{choice}`" for choice in o["choices"]), o["description"]
            owners.setdefault(key, []).append(f"`{entry.name}`")
    rows = [
        (key[0], "all" if len(names) == len(entries) else " ".join(names), *key[1:]) for key, names in owners.items()
    ]
    return markdown(["Option", "Of", "Default", "Choices", "Meaning"], rows)


def example():
    def row(*boxes):
        regions = [rrcdata.Region([(a, 0), (b, 0), (b, 30), (a, 30)], text) for a, b, text in boxes]
        return rrcdata.Dataset([rrcdata.Sample("1", regions)])

    truth = row((0, 80, "OPEN"), (100, 180, "LATE"), (220, 380, "BAKERY"), (420, 500, "EXIT"), (540, 620, "###"))
    found = row((0, 180, "OPEN LATE"), (220, 295, "BAK"), (305, 380, "ERY"), (420, 500, "EX1T"), (540, 620, "ab"))
    names = ["iou", "e2e", "ic13", "deteval", "totaltext", "tedeval", "cleval"]
    scores = rrcdata.evaluate(truth, found, protocol=names).results
    rows = [
        (f"`{name}`", *(f"{s.metrics[key]:.2f}" for key in ("recall", "precision", "hmean")))
        for name, s in zip(names, scores, strict=True)
    ]
    return markdown(["Protocol", "Recall", "Precision", "H-mean"], rows)


def findings():
    return "\n\n".join(
        f"## {group}\n\n"
        + markdown(
            ["Code", "Severity", "Cause", "Cure"],
            [(f"`{name}`", c.severity, c.cause, c.cure) for name, c in members.items()],
        )
        for group, members in codes.GROUPS.items()
    )


def limit_table():
    rows = [
        ("Entries in a zip", f"{limits.ENTRIES:,}"),
        ("One label file, or one file unpacked from a zip", f"{limits.FILE_BYTES // limits.MIB:,} MiB"),
        ("All the label files of a zip, unpacked", f"{limits.UNPACKED_BYTES // limits.MIB:,} MiB"),
        (f"Their unpacked over their packed size, past {limits.PACKING_GRACE // limits.MIB} MiB", limits.PACKING_RATIO),
        ("Characters in a line", f"{limits.LINE_LENGTH:,}"),
        ("Characters in a text", f"{limits.TEXT_LENGTH:,}"),
        ("Levels of JSON kept in `extra`", limits.NESTING),
        ("Points in a region", f"{limits.POINTS:,}"),
        ("A coordinate, in either direction", f"{limits.COORDINATE:g}"),
        ("Pixels in a picture", f"{limits.PIXELS:,}"),
    ]
    return markdown(["What", "Limit"], rows)


SECTIONS = {
    "formats": formats,
    "format-options": lambda: options(BUILT_IN),
    "protocols": lambda: markdown(
        ["Name", "What it is", "Checked against"], [(f"`{p.name}`", p.summary, p.verified) for p in PROTOCOLS.values()]
    ),
    "protocol-options": lambda: options(PROTOCOLS),
    "example": example,
    "tasks": lambda: markdown(
        ["Task", "File", "Example", "Checked against"],
        [(f"`{t.name}`", t.summary, f"`{t.example}`", t.verified) for t in TASKS.values()],
    ),
    "findings": findings,
    "limits": limit_table,
}


def generated():
    """Each generated file's path and whole content."""
    for name, schema in schemas():
        yield ROOT / f"schemas/{name}.json", json.dumps(schema, indent=1, sort_keys=True) + "\n"
    marked = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
    for path in sorted(ROOT.glob("docs/*.md")):
        yield path, marked.sub(lambda match: f"{match[1]}{SECTIONS[match[2]]()}\n{match[3]}", path.read_text("utf-8"))


if __name__ == "__main__":
    for path, content in generated():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
