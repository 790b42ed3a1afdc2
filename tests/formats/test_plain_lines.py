"""Files of plain lines are parsed many at once, and the others line by line. Both must give the same."""

import pytest

import rrcdata
from rrcdata import Dataset
from tests.helpers import QUAD, archive, codes, finding, ids, refused, regions, texts

OUTLINE = "10,10,50,5,90,10,90,30,50,25,10,30"


def numbered(path, contents):
    return archive(path, {f"gt_img_{number}.txt": content for number, content in enumerate(contents, 1)})


@pytest.mark.parametrize(
    ("format", "lines"),
    [
        ("ic15", [f"{QUAD},Tea, cakes", f"{QUAD},###", f"{QUAD},", QUAD, f"{QUAD},出口"]),
        ("ic15", ["-0,-3.25,90.5,007,90,30,0.1,30,A"]),
        ("ic13", ['10,10,90,30,"a, b"', "10,10,90,30,c"]),
        ("ic13", ["10,10,90,30"]),
        ("mlt", [f"{QUAD},Latin,A", f"{QUAD},Arabic,###"]),
        ("polygons", [f"{OUTLINE},Tea, 2 cakes", f"{QUAD},###"]),
        ("polygons", [OUTLINE, QUAD]),
        ("rctw", [f'{QUAD},0,"A"', f'{QUAD},1,"###"']),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n", "\r"])
def test_a_blank_line_changes_nothing(tmp_path, format, lines, end):
    plain = rrcdata.read(numbered(tmp_path / "a.zip", [end.join(lines) + end, ""]), format=format)
    spaced = rrcdata.read(numbered(tmp_path / "b.zip", ["\n".join(lines) + "\n\n", ""]), format=format)
    assert len(regions(plain)) == len(lines)
    assert list(plain) == list(spaced)


@pytest.mark.parametrize("batch_size", [7, 5000])
def test_odd_files_keep_their_places_among_plain_ones(tmp_path, batch_size):
    contents = [f"{QUAD},w{number}\n" for number in range(1, 1201)]
    contents[5] = f"{QUAD.replace(',', ';')};w6"
    contents[1100] = f"{QUAD},w1101\n10,10,oops\n"
    source = numbered(tmp_path / "gt.zip", contents)
    batches = rrcdata.scan(source, batch_size=batch_size, skip_invalid=True)
    dataset = Dataset([sample for batch in batches for sample in batch])
    assert ids(dataset) == [f"img_{number}" for number in range(1, 1201)]
    assert texts(dataset) == [f"w{number}" for number in range(1, 1201)]
    (place,) = finding(refused(rrcdata.read, source), "bad-line").places
    assert place.file.endswith("gt_img_1101.txt")
    assert place.line == 2


def test_a_damaged_entry_does_not_hide_the_faulty_lines_before_it(tmp_path):
    contents = {f"gt_img_{number}.txt": f"{QUAD},w{number}." for number in range(1, 1201)}
    source = archive(tmp_path / "gt.zip", contents | {"gt_img_3.txt": "10,10,oops"}, compression=0)
    source.write_bytes(source.read_bytes().replace(b"w1200.", b"w1201."))
    assert codes(refused(rrcdata.read, source, format="ic15")) == {"bad-archive": 1, "bad-line": 1}
