import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import ARC, CORNERS, QUAD, box, codes, files, finding, input_cases, picture, regions, scene, tree

A, B, C, D = CORNERS
GOOD = box(100, 50, 200, 100, "Café ´s 出口")


@pytest.mark.parametrize(
    ("region", "code"),
    [
        (Region([A, B]), "too-few-points"),
        (Region(None, "lost"), "too-few-points"),
        (box(10, 10, 90, 10), "zero-area"),
        (box(-1, -1, -1, -1), "placeholder"),
        (Region([A, B, D, C]), "z-order"),
        (Region([A, C, B, D]), "self-crossing"),
        (Region([A, D, C, B]), "counter-clockwise"),
        (box(150, 10, 201, 30), "outside-picture"),
        (box(-1, 10, 20, 30), "outside-picture"),
        (Region(GOOD.points[1:] + GOOD.points[:1]), "duplicate-region"),
        (Region(CORNERS, " "), "empty-text"),
        (Region(CORNERS, "a\u3000"), "blank-ends"),
        (Region(CORNERS, "a\x00b"), "control-character"),
        (Region(CORNERS, "CafÃ©"), "mis-decoded"),
        (Region(CORNERS, "Caf\ufffd"), "mis-decoded"),
        (Region(CORNERS, "安全出口".encode("gbk").decode("latin-1")), "mis-decoded"),
        (Region(CORNERS, "欢迎".encode().decode("cp1252")), "mis-decoded"),
    ],
)
def test_each_fault_gives_its_code_and_no_other(region, code):
    result = rrcdata.validate(scene(GOOD, region, width=200, height=100))
    assert codes(result) == {code: 1}
    assert (finding(result, code).places[0].region, result.ok) == (1, code != "too-few-points")


def test_charset_length_and_a_set_that_is_all_marks(tmp_path):
    dataset = scene(Region(CORNERS, "abc"), Region(ARC, "abcé"))
    for charset in ("abc", files(tmp_path, {"dict.txt": "a\r\nb\r\nc\r\n"}) / "dict.txt"):
        assert codes(rrcdata.validate(dataset, charset=charset, max_length=3)) == {"outside-charset": 1, "too-long": 1}
    assert codes(rrcdata.validate(scene(Region(CORNERS, ignore=True)))) == {"all-dont-care": 1}


def test_unreadable_lines_do_not_hide_other_faults(cli):
    files("gt", {"gt_1.txt": f"{QUAD},a\n1,2,x\n{QUAD},b\n"})
    ran = cli("validate", "gt", "--json")
    assert (ran.status, ran.codes) == (1, {"bad-line": 1, "duplicate-region": 1})
    assert "line 3: first at line 1" in ran.err


def test_pictures(tmp_path):
    for name in ("fine", "resized", "stray"):
        picture(tmp_path / f"{name}.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "fine.jpg").read_bytes()[:-150])
    dataset = Dataset([Sample("fine"), Sample("resized", width=400, height=200), Sample("cut"), Sample("absent")])
    expected = {"missing-picture": 1, "corrupt-picture": 1, "size-mismatch": 1, "unlabelled-picture": 1}
    assert codes(rrcdata.validate(dataset, images=tmp_path)) == expected


@pytest.mark.parametrize(
    ("region", "words"),
    [
        (box(120, 10, 190, 40), "only the stored pixels"),
        (box(10, 130, 80, 160), "only the rotated view"),
        (Region(CORNERS), "both"),
    ],
)
def test_exif_rotation_says_which_frame_fits_and_repair_does_not_clip_it(tmp_path, region, words):
    images = picture(tmp_path / "images/img_1.jpg", orientation=6).parent
    (found,) = rrcdata.validate(scene(region), images=images).findings
    assert words in found.message
    assert not any(rrcdata.repair(scene(region), tmp_path / "out.parquet", images=images).changes.values())


def test_the_official_test_labels_get_no_finding(ic15):
    assert rrcdata.validate(ic15, image_size="1280x720", strict=True).findings == ()


@pytest.mark.parametrize(("folder", "case"), input_cases("validator-warning"))
def test_reported_inputs_warn(cli, folder, case):
    arguments = [
        "validate",
        folder / case["input"],
        *(["--images", folder / case["images"]] if "images" in case else []),
    ]
    ran = cli(*arguments)
    assert ran.status == 0 and all(mention in ran.err for mention in case["mentions"]), ran.err
    assert cli(*arguments, "--strict").status == 1


def test_repair_counts_each_change_and_keeps_the_format(tmp_path):
    lines = [
        "10,10,10,30,90,30,90,10, a ",
        "10,40,90,40,10,60,90,60,b",
        "150,-5,250,-5,250,30,150,30, ###",
        "5,5,5,5,5,5,5,5,c",
        f"{QUAD},a",
    ]
    source = files(tmp_path / "gt", {"gt_1.txt": "\n".join(lines)})
    result = rrcdata.repair(source, tmp_path / "out", image_size="200x100")
    assert result.changes == {
        "trim": 2,
        "clip": 1,
        "untangle": 1,
        "drop-degenerate": 1,
        "rewind": 1,
        "drop-duplicates": 1,
    }
    mended = f"{QUAD},a\n10,40,90,40,90,60,10,60,b\n150,0,200,0,200,30,150,30,###\n"
    assert tree(tmp_path / "out") == {"gt_1.txt": mended.encode()}
    assert rrcdata.repair(source, tmp_path / "some", only="rewind,trim", skip=["trim"]).changes == {"rewind": 1}


def test_untangling_restores_two_swapped_points(tmp_path):
    rrcdata.repair(scene(Region([*ARC[:3], ARC[4], ARC[3], *ARC[5:]])), tmp_path / "out.parquet")
    assert regions(rrcdata.read(tmp_path / "out.parquet")) == [Region(ARC)]


COORDINATE = st.integers(-2, 9)


@settings(max_examples=120)
@given(st.lists(st.lists(st.tuples(COORDINATE, COORDINATE), min_size=1, max_size=8), min_size=1, max_size=6))
def test_a_repaired_dataset_is_clean_and_a_second_run_changes_nothing(tmp_path_factory, rings):
    folder = tmp_path_factory.mktemp("repair")
    rrcdata.repair(scene(*(Region(ring, " a") for ring in rings), width=7, height=7), folder / "once.parquet")
    assert rrcdata.validate(folder / "once.parquet").findings == ()
    assert not any(rrcdata.repair(folder / "once.parquet", folder / "twice.parquet").changes.values())
