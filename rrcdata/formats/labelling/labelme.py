"""LabelMe and X-AnyLabeling: a JSON file for each picture."""

import math
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.ids import folder_prefix, relative_name
from rrcdata.core.places import PictureFile, Store
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file, each_batch
from rrcdata.formats.documents import PictureDocuments
from rrcdata.formats.labelling.labelme_writer import NAME, TEXT_NOTE, LabelMeOptions, TextKey, circle, fit, write
from rrcdata.formats.parsing.json_files import Flag, JsonFile, Record, Size, Text, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import box_round

_OUTLINES = ("polygon", "rectangle", "quadrilateral", "rotation", "oriented_rectangle")
_IGNORE_FLAGS = ("ignore", "difficult", "illegible", "dont_care")
_OWN = ("version", "shapes", "imagePath", "imageData", "imageWidth", "imageHeight", TEXT_NOTE)
# The programs write these into every file or shape, and they say something only if they are filled in.
_USUAL_KEYS = ("flags", "text", "description", "attributes", "kie_linking", "other_data", "chat_history")
_CLASS_LABELS = (None, "text", DONT_CARE)  # these say what a shape is, and not what it reads

SAMPLE_FILES = 500  # where the texts are is decided on at most this many
# Any file may have its picture inside, so batches are short, and very short where the sample has shown one.
_BATCH_FILES = 1 << 10
_BATCH_FILES_WITH_PICTURES = 1 << 4


class Shape(Record):
    points: list[tuple[float, float]]
    label: Text = None
    description: Text = None
    shape_type: str | None = None
    difficult: Flag = None
    flags: dict[str, Any] | None = None
    score: float | None = None

    @property
    def is_flagged(self) -> bool:
        """Whether a flag says do-not-care."""
        flags = self.flags or {}
        return bool(self.difficult) or any(map(flags.get, _IGNORE_FLAGS))

    @property
    def has_description(self) -> bool:
        return self.description not in (None, "")

    @property
    def has_own_label(self) -> bool:
        """Whether its label could be a text."""
        return self.label not in _CLASS_LABELS


class Document(NamedTuple):
    image_path: str | None
    image_data: bytes | None
    width: int | None
    height: int | None
    text_key: TextKey | None  # if the file notes it
    others: dict[str, Any]
    shapes: list[Shape]


@dataclass
class Survey:
    """What a sample of the files shows."""

    unflagged: int = 0
    descriptions: int = 0
    own_labels: int = 0
    embedded_pictures: int = 0

    def count(self, preview: FilePreview, picture_id: str, builder: Builder, log: Log) -> None:
        document = _parse(preview.json, picture_id, log)
        self.unflagged += sum(not shape.is_flagged for shape in document.shapes)
        self.descriptions += sum(shape.has_description for shape in document.shapes)
        self.own_labels += sum(shape.has_own_label for shape in document.shapes)
        self.embedded_pictures += bool(document.image_data)

    @property
    def mostly_described(self) -> bool:
        """A few descriptions are comments."""
        return 2 * self.descriptions >= self.unflagged

    @property
    def has_texts_in_labels(self) -> bool:
        return self.own_labels > 0 and not self.mostly_described

    @property
    def has_texts(self) -> bool:
        return self.own_labels > 0 or (self.descriptions > 0 and self.mostly_described)


def _fits(preview: FilePreview) -> bool:
    return preview.is_json and "shapes" in preview.json.keys


def _parse(file: JsonFile, picture_id: str, log: Log) -> Document:
    file.expect("a LabelMe file with `shapes`", "shapes")
    return Document(
        image_path=file.value("imagePath", str | None),
        image_data=file.value("imageData", bytes | None),
        width=file.value("imageWidth", Size),
        height=file.value("imageHeight", Size),
        text_key=file.value(TEXT_NOTE, TextKey | None),
        others=_meaningful(file.others(*_OWN)),
        shapes=file.records(file.keys["shapes"], Shape, log, picture_id),
    )


def _meaningful(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and (value or key not in _USUAL_KEYS)}


def _read(request: ReadRequest[LabelMeOptions], log: Log) -> Reading:
    files = _files(request, _BATCH_FILES)
    survey = _survey(files)
    if survey.embedded_pictures:
        files = _files(request, _BATCH_FILES_WITH_PICTURES)
    batches = files.batches(_Reader(request.options, survey).read_picture, log)
    return Reading(files.wheres, (with_marks(batch, log) for batch in batches))


def _files(request: ReadRequest[LabelMeOptions], batch_limit: int) -> PictureDocuments:
    return PictureDocuments(replace(request, batch_size=min(request.batch_size, batch_limit)), (".json",), _fits)


def _survey(files: PictureDocuments) -> Survey:
    survey = Survey()
    step = max(math.ceil(len(files.names) / SAMPLE_FILES), 1)
    list(files.batches(survey.count, Log(), files.names[::step]))  # faults are reported when all files are read
    return survey


class _Reader:
    """Takes the texts from the field that the user, the file or the survey chose. The other field goes to `extra`."""

    def __init__(self, options: LabelMeOptions, survey: Survey) -> None:
        self._survey = survey
        self._chosen = options.text
        self._choice_reported = False

    def read_picture(self, preview: FilePreview, picture_id: str, builder: Builder, log: Log) -> None:
        document = _parse(preview.json, picture_id, log)
        stated = self._chosen or document.text_key
        in_label = stated == "label" if stated else self._survey.has_texts_in_labels
        if not stated:
            self._check_choice(document.shapes, preview, log)
        folder = folder_prefix(preview.name)
        builder.picture(
            picture_id,
            file_name=document.image_path and folder + relative_name(document.image_path),
            width=document.width,
            height=document.height,
            extra=extra.pack(NAME, document.others),
            file=preview.where,
            picture=PictureFile(Store(preview.where), content=document.image_data) if document.image_data else None,
        )
        for position, shape in enumerate(document.shapes):
            if _is_unsupported(shape):
                log.add("unsupported-shape", Place(preview.where, None, picture_id, position, shape.shape_type))
            self._add_region(shape, builder, in_label=in_label)

    def _check_choice(self, shapes: list[Shape], preview: FilePreview, log: Log) -> None:
        """Refuse or report the survey's choice of a field. Only labels that could be texts leave a doubt."""
        labelled = [shape for shape in shapes if shape.has_own_label]
        missed = [shape for shape in labelled if not shape.has_description]
        if missed and not self._survey.has_texts:
            raise refusal(
                "ambiguous-format",
                Place(preview.where, detail=excerpt(str(missed[0].label))),
                cause="a `label` may be a text, but a sample of the files had no texts to show where they are",
                cure="Choose with --from labelme:text=label or --from labelme:text=description.",
            )
        if labelled and not self._choice_reported:
            used = "label" if self._survey.has_texts_in_labels else "description"
            other = "description" if used == "label" else "label"
            log.add(
                "fields-inferred", cause=f"the texts were taken from `{used}`", cure=f"Or use labelme:text={other}."
            )
            self._choice_reported = True

    def _add_region(self, shape: Shape, builder: Builder, *, in_label: bool) -> None:
        label = transcription(shape.label)
        description = transcription(shape.description) or None
        text = label if in_label else description
        unused = {"description": description} if in_label else {"label": label}
        kept = _kept(shape) | {key: value for key, value in unused.items() if value not in _CLASS_LABELS}
        builder.region(
            _outline(shape),
            text=text or None,
            ignore=shape.is_flagged or label == DONT_CARE,
            confidence=shape.score,
            extra=extra.pack(NAME, kept),
        )


def _outline(shape: Shape) -> list[float]:
    points = list(chain.from_iterable(shape.points))
    if _is_circle(shape):
        return circle(points)
    if shape.shape_type == "rectangle" and len(shape.points) == 2:
        return box_round(shape.points)
    return points


def _is_circle(shape: Shape) -> bool:
    return shape.shape_type == "circle" and len(shape.points) == 2


def _is_unsupported(shape: Shape) -> bool:
    return (shape.shape_type or "polygon") not in _OUTLINES and not _is_circle(shape)


def _kept(shape: Shape) -> dict[str, Any]:
    """What the table has no column for."""
    kept = _meaningful(shape.other or {})
    if _is_circle(shape):
        kept["spelling"] = list(chain.from_iterable(shape.points))  # so that a copy has a circle again
    if _is_unsupported(shape):
        kept["shape_type"] = shape.shape_type
    if flags := {name: value for name, value in (shape.flags or {}).items() if name not in _IGNORE_FLAGS}:
        kept["flags"] = flags
    return kept


LABELME = Format(
    name=NAME,
    summary="The JSON of the labelling programs LabelMe and X-AnyLabeling",
    verified="X-AnyLabeling's samples, and LabelMe, which loads the export",
    options=LabelMeOptions,
    suffixes=(".json",),
    frame="view",
    recognise=any_file(_fits),
    read=_read,
    write=write,
    holds=Holds(
        ignore="flag",
        confidence="optional",
        size="optional",
        file_name="required",
        extra=(NAME,),
        pictures="optional",
        fit=each_batch(fit),
    ),
)
