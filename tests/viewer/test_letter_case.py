"""The page marks a difference of case only where it costs something."""

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from rrcdata.scoring.registry import PROTOCOLS
from tests.scoring.cases.video import seen

READING = [name for name, protocol in PROTOCOLS.items() if protocol.reads_texts(protocol.options())]
WITH_OPTIONS = [
    "cleval:e2e=true",
    "cleval:e2e=true,case_sensitive=false",
    "hiertext:e2e=true",
    "cer:case_sensitive=false",
    "parseq:charset=62",
]


@pytest.mark.parametrize("spec", [*READING, *WITH_OPTIONS])
def test_case_is_ignored_where_it_changes_no_score(spec):
    kind = "word" if PROTOCOLS[spec.partition(":")[0]].kind == "word" else "scene"
    upper, lower = (
        Dataset([Sample("clip/1", [seen(1, 0, 90, text, says=text)], kind=kind)]) for text in ("OPEN", "open")
    )
    same, other = (rrcdata.evaluate(upper, found, protocol=spec).results[0]._run for found in (upper, lower))
    assert other.protocol.ignores_case(other.options) == (other.score == same.score)
