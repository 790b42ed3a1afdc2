"""A fault in an XML file is reported at the line that an editor shows."""

import pytest

import rrcdata
from tests.helpers import files, finding, refused


@pytest.mark.parametrize("declaration", ["", '<?xml version="1.0" encoding="UTF-8"?>'])
@pytest.mark.parametrize(("second", "code"), [("<image/>", "bad-record"), ("<image a=1/>", "bad-file")])
def test_blank_lines_at_the_start_count(tmp_path, declaration, second, code):
    source = files(tmp_path, {"words.xml": f"\r\n\n  {declaration}<tagset>\n{second}</tagset>"})
    assert finding(refused(rrcdata.read, source), code).places[0].line == 4
