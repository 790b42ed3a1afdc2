from pathlib import Path

import rrcdata
from rrcdata import Region, Sample
from tests.helpers import ARC, CORNERS

SCHEMA_1 = [
    Sample(
        "street/img_1",
        [
            Region(ARC, "$100,000 出口", confidence=0.25, script="Mixed", level="line", extra={"coco": {"id": 9}}),
            Region([(10.5, -1), (90, 10), (90, 30)], "$", level="char", parent=0),
            Region(CORNERS, ignore=True),
        ],
        file_name="street/img_1.jpg",
        width=200,
        height=100,
        split="train",
        extra={"svt": {"lex": "A,B"}},
    ),
    Sample("empty", []),
    Sample("unlabelled", None),
    Sample("weak", [Region(text="keyword")], kind="weak"),
    Sample("crop", [Region(text="")], kind="word"),
]


def test_a_schema_1_file_opens_whole():
    dataset = rrcdata.read(Path(__file__).with_name("schema1.parquet"))
    assert (list(dataset), dataset.role) == (SCHEMA_1, "results")
