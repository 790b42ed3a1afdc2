"""Joining the annotations of a COCO file to their pictures."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Raw

from rrcdata.core import extra
from rrcdata.core.arrays import Ints
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.headers import Header
from rrcdata.core.ids import id_of
from rrcdata.core.numbered_lists import Entry
from rrcdata.formats.coco.annotation import Annotation, Content, check_mask_size, interpret, mask_size
from rrcdata.formats.coco.annotation_ids import AnnotationIds, warn_of_repeated_ids
from rrcdata.formats.coco.builder import NumberedBuilder, Unsorted
from rrcdata.formats.coco.columns import PictureRows, UsualAnnotation, outlines_of, take_texts
from rrcdata.formats.coco.header import NAME, TEXT_CATEGORY, USUAL_HEADER
from rrcdata.formats.coco.texts import text_key
from rrcdata.formats.parsing.json_files import JsonFile, known
from rrcdata.formats.parsing.json_runs import list_runs

Interpreter = Callable[[Annotation, str | None], Content]  # given the key of the text


class AnnotationReader:
    """Adds a file's annotations to a builder that has their pictures.

    The annotations come in runs. A run in which all are of the usual kind takes the fast path, `_add_at_once`. Any
    other goes through `_add_one`, which names the faults. Both give the same regions.

    An `image_id` that the builder lacks is a fault, unless the reader `adds_pictures`.
    """

    def __init__(
        self,
        file: JsonFile,
        builder: NumberedBuilder,
        categories: list[Entry],
        interpreter: Interpreter,
        log: Log,
        *,
        adds_pictures: bool = False,
    ) -> None:
        self._file = file
        self._builder = builder
        self._categories = _Categories(categories)
        self._interpreter = interpreter
        self._log = log
        self._adds_pictures = adds_pictures
        self._picture_rows = PictureRows(builder.rows)
        self._ids = AnnotationIds()
        self._is_dataset = not file.is_list
        self._list_key = "annotations" if self._is_dataset else None

    def read(self, text_option: str | None, header: Header) -> Unsorted:
        """The pictures and their regions. The pictures keep what an export needs of the file's `header`."""
        self._add_all(self._find_text_key(text_option))
        unsorted = self._builder.finish()
        if self._is_dataset:
            self._categories.report_lost_name(self._file.where, self._log)
            self._report_repeated_ids(unsorted)
        return unsorted.with_header(NAME, self._header_to_keep(header, unsorted))

    def _find_text_key(self, text_option: str | None) -> str | None:
        """None unless the texts are under an unusual key."""
        runs = list_runs(self._file, self._list_key, Raw)
        annotations = (raw for run in runs for raw in run.decoded)
        return text_key(self._file, annotations, text_option, self._log)

    def _add_all(self, key_of_text: str | None) -> None:
        may_be_usual = key_of_text is None and self._interpreter is interpret
        kind = UsualAnnotation if may_be_usual else Raw
        position = 0
        for run in list_runs(self._file, self._list_key, kind, last_use=True):
            if may_be_usual and run.decoded and self._add_at_once(run.decoded, position):
                position += len(run.decoded)
                continue
            for raw in run.items():
                self._add_one(run, raw, key_of_text, position)
                position += 1

    def _add_at_once(self, annotations: list[UsualAnnotation], first: int) -> bool:
        """Add all of them at once, or none, and say which it was. `first` is the position of the first."""
        texts = take_texts(annotations)
        outlines = outlines_of(annotations)
        if texts is None or outlines is None:
            return False
        rows = self._rows_of([annotation.image_id for annotation in annotations])
        if rows is None:
            return False
        self._ids.extend([annotation.id for annotation in annotations], first)
        self._builder.many_regions(
            rows,
            outlines,
            text=texts,
            ignore=[annotation.iscrowd or annotation.ignore or None for annotation in annotations],
            confidence=[annotation.score for annotation in annotations],
            script=[annotation.script for annotation in annotations],
            extra=self._extras(annotations, first),
        )
        return True

    def _rows_of(self, image_ids: list[int | str]) -> Ints | None:
        """The builder's row of each picture, or None if one is unknown and may not be added."""
        found = self._picture_rows.of(image_ids)
        if found is not None:
            return found
        rows = self._builder.rows
        for image_id in dict.fromkeys(image_ids):
            if str(image_id) in rows:
                continue
            if not self._adds_pictures:
                return None
            self._add_picture(image_id)
        return np.array([rows[str(image_id)] for image_id in image_ids], np.int64)

    def _extras(self, annotations: list[UsualAnnotation], first: int) -> list[str | None]:
        category_ids = dict.fromkeys([annotation.category_id for annotation in annotations])
        kept_categories = list(map(self._categories.to_keep, category_ids))
        keeps_categories = any(category is not None for category in kept_categories)
        if not keeps_categories and not any(annotation.attributes for annotation in annotations):
            return _extras_of_ids(annotations, first)
        extras = []
        for position, annotation in enumerate(annotations, first):
            attributes = known(attributes=annotation.attributes or None)
            extras.append(extra.pack(NAME, attributes | self._id_and_category(annotation, position)))
        return extras

    def _add_one(self, run: JsonFile, raw: Raw, key_of_text: str | None, position: int) -> None:
        annotation = run.record(raw, Annotation, self._log, region=position)
        if annotation is None:
            return
        number = str(annotation.image_id)
        try:
            content = self._interpreter(annotation, key_of_text)
            if number not in self._builder.rows:
                self._add_picture(annotation.image_id, annotation)
            if isinstance(annotation.segmentation, dict):
                check_mask_size(annotation, *self._builder.size(number))
        except (ValueError, TypeError, OverflowError) as error:
            run.fault(self._log, raw, str(error), number, position)
            return
        for remark in content.remarks:
            remark.report(self._log, Place(self._file.where, image=number, region=position))
        if not content.points:
            return
        self._ids.add(annotation.id, position)
        self._builder.region(
            number,
            content.points,
            text=content.text,
            ignore=content.ignore or None,
            confidence=annotation.score,
            script=annotation.script,
            extra=extra.pack(NAME, content.kept | self._id_and_category(annotation, position)),
        )

    def _add_picture(self, image_id: int | str, annotation: Annotation | None = None) -> None:
        if not self._adds_pictures:
            raise ValueError(f"image_id {image_id} is not among the images")
        picture_id = id_of(image_id) if isinstance(image_id, str) else str(image_id)
        size = mask_size(annotation) if annotation else None
        height, width = size or (None, None)
        kept = extra.pack(NAME, {"id": image_id})
        self._builder.picture(str(image_id), picture_id, width=width, height=height, extra=kept, file=self._file.where)

    def _id_and_category(self, annotation: Annotation | UsualAnnotation, position: int) -> dict[str, Any]:
        """Each only where it is not what an export would write anyway."""
        kept: dict[str, Any] = {}
        if annotation.id not in (None, position + 1):
            kept["id"] = annotation.id
        category = self._categories.to_keep(annotation.category_id)
        if category is not None:
            kept["category"] = category
        return kept

    def _report_repeated_ids(self, unsorted: Unsorted) -> None:
        repeating = self._ids.repeating()
        if not len(repeating):
            return
        numbers = list(self._builder.rows)
        places = (
            Place(self._file.where, image=numbers[unsorted.owner[region]], region=self._ids.position(region))
            for region in repeating.tolist()
        )
        warn_of_repeated_ids(self._log, places, len(repeating))

    def _header_to_keep(self, header: Header, unsorted: Unsorted) -> Header:
        """Without what an export would write anyway."""
        header = self._categories.added_to(header)
        kept = {key: value for key, value in header.items() if key not in USUAL_HEADER or value != USUAL_HEADER[key]}
        if unsorted.pictures.extra.contains('"license"').any():  # the numbers are this file's, even if it lists none
            kept.setdefault("licenses", [])
        return kept


def _extras_of_ids(annotations: list[UsualAnnotation], first: int) -> list[str | None]:
    """For annotations that keep only their ids, as all do in a shuffled file. `extra.pack` is several times slower."""
    return [
        None if annotation.id is None or annotation.id == number else f'{{"{NAME}":{{"id":{annotation.id}}}}}'
        for number, annotation in enumerate(annotations, first + 1)
    ]


class _Categories:
    """A file's categories. A single one is kept in the header, and regions keep theirs only where there are several."""

    def __init__(self, listed: list[Entry]) -> None:
        self._listed = {str(category.get("id")): category for category in listed}
        self._first_used: int | str | None = None  # stands for the list, where a file has none

    def to_keep(self, category_id: int | str | None) -> Entry | None:
        """What a region of this category keeps in `extra`. Ask in the file's order, since the first id is noted."""
        if self._first_used is None:
            self._first_used = category_id
        is_second_kind = not self._listed and category_id not in (None, self._first_used)
        if len(self._listed) > 1 or is_second_kind:
            return self._listed.get(str(category_id), {"id": category_id})
        return None

    def added_to(self, header: Header) -> Header:
        """The header of a file that lists no categories gets the first that was used, unless that is an export's."""
        if self._listed or self._first_used in (None, TEXT_CATEGORY["id"]):
            return header
        return header | {"categories": [{"id": self._first_used}]}

    def report_lost_name(self, where: str, log: Log) -> None:
        names = [category.get("name", "text") for category in self._listed.values()]
        if len(names) == 1 and names[0] != "text":
            cause = f"the only category, {excerpt(str(names[0]))}, was read as plain text regions"
            cure = "Only the formats that have classes keep that name."
            log.add("lost-extra", Place(where), cause=cause, cure=cure, severity="info")
