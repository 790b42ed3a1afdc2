"""The schemas of the table, of the JSON formats, and of what `--json` prints."""

import dataclasses
import json
import types
import typing
from functools import cache

import msgspec

import rrcdata
from rrcdata.core import schema as table
from rrcdata.core.findings import Result
from rrcdata.formats.coco import annotation as coco_annotation
from rrcdata.formats.coco import cocotext, textocr
from rrcdata.formats.coco import reader as coco_reader
from rrcdata.formats.datasets import hiertext
from rrcdata.formats.icdar import lsvt, rects
from rrcdata.formats.labelling import labelme, labelstudio_tasks
from rrcdata.formats.trainers import doctr, huggingface, mmocr, paddle

OUTPUTS = {
    "failure": Result,
    "convert": rrcdata.Written,
    "merge": rrcdata.Changed,
    "info": rrcdata.Summary,
    "show": rrcdata.Shown,
    "demo": rrcdata.Demo,
    "roundtrip": rrcdata.RoundTrip,
    "evaluate": rrcdata.Evaluation,
    "compare": rrcdata.Comparison,
    "diff": rrcdata.Diff,
    "suspects": rrcdata.Suspects,
    "view": rrcdata.Viewer,
    "validate": rrcdata.Validation,
    "repair": rrcdata.Repaired,
    "submission-check": rrcdata.SubmissionVerdict,
    "submission-pack": rrcdata.Packed,
    **{f"lexicon-{name}": rrcdata.WordList for name in ("weak", "generic", "charset")},
    "lexicon-strong": rrcdata.StrongLexicons,
    "lexicon-audit": rrcdata.LexiconAudit,
    "lexicon-apply": rrcdata.Corrected,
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

    def extended(record, field):
        return msgspec.defstruct(record.__name__, [field], bases=(record,), kw_only=True)

    line = extended(hiertext.Line, ("words", list[hiertext.Word] | None, None))
    paragraph = extended(hiertext.Paragraph, ("lines", list[line] | None, None))
    return extended(hiertext.Picture, ("paragraphs", list[paragraph]))


COCO_DATASET = msgspec.defstruct(
    "Dataset", [("images", list[coco_reader.Image]), ("annotations", list[coco_annotation.Annotation], [])]
)
JSON_FORMATS = {
    "coco": COCO_DATASET | list[coco_annotation.Annotation],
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
        return printed_record(kind)
    origin = typing.get_origin(kind)
    if origin not in (tuple, types.UnionType):
        return kind
    parts = tuple(map(printed, typing.get_args(kind)))
    return tuple[parts] if origin is tuple else typing.Union[parts]  # noqa: UP007


@cache  # a schema must meet the same type wherever one record occurs, to define it only once
def printed_record(kind):
    hints = typing.get_type_hints(kind)
    shown = [field.name for field in dataclasses.fields(kind) if field.metadata.get("json", True)]
    return document(kind.__name__, **{name: printed(hints[name]) for name in shown})


def json_schema(kind):
    """Readers keep unknown keys, and later releases may print more, so no object is closed."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(kind)}
    for definition in schema.get("$defs", {}).values():
        definition.pop("additionalProperties", None)
        definition.pop("description", None)
        definition["properties"].pop("(other keys)", None)
        definition["required"] = sorted(definition.get("required", []))
    return json.loads(json.dumps(schema), object_hook=with_null_last)


def with_null_last(part):
    """Versions of msgspec differ in where they put it."""
    part.get("anyOf", []).sort(key=lambda choice: choice == {"type": "null"})
    return part


def arrow_fields(fields):
    def kind(arrow):
        if hasattr(arrow, "value_type"):
            return {"list": kind(arrow.value_type)}
        return {"struct": arrow_fields(arrow)} if arrow.num_fields else str(arrow)

    return [{"name": field.name, "nullable": field.nullable, "type": kind(field.type)} for field in fields]


def schemas():
    """Each schema, after its path in schemas/."""
    yield "table", {"schema_version": table.SCHEMA_VERSION, "columns": arrow_fields(table.SCHEMA)}
    yield from ((f"formats/{name}", json_schema(kind)) for name, kind in JSON_FORMATS.items())
    yield from ((f"outputs/{name}", json_schema(printed(kind))) for name, kind in OUTPUTS.items())
