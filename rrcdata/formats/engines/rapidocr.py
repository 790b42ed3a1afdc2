"""RapidOCR's `to_json()`. Version 1 returns EasyOCR's shape, which this reads too."""

import re

from rrcdata.formats.engines.entry_lists import pages_of
from rrcdata.formats.engines.nested_json import BEFORE_ENTRY, document
from rrcdata.formats.engines.reading import Engine
from rrcdata.formats.parsing.preview import FilePreview

# Its first object has an outline and a text, in either order.
_FIRST = re.compile(rf'{BEFORE_ENTRY}\{{(?=[^{{}}]*"(?:box|dt_boxes)"\s*:)(?=[^{{}}]*"(?:txt|rec_txt)"\s*:)')


def _fits(file: FilePreview) -> bool:
    return file.is_json and _FIRST.match(file.head) is not None


RAPID_OCR = Engine(
    name="rapidocr", suffixes=(".json",), fits=_fits, pages=lambda file, _: pages_of(document(file))
).format(
    summary="RapidOCR's results, as its to_json() gives them",
    verified="files that version 3.10 wrote; for version 1, only its description",
    frame="view",
    nearest="paddle",
)
