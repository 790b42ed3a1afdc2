"""SynthText and IIIT 5K, and what all the readers of .mat files do with damaged and foreign ones."""

import io
import runpy
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from scipy.io import loadmat, savemat

import rrcdata
from tests.helpers import archive, codes, files, finding, ids, picture, rect, refused, regions, texts

pytestmark = pytest.mark.usefixtures("here")
GENERATOR = Path(__file__).parents[2] / "scripts/benchmarking/synthtext_data.py"


def matlab(variables, compressed=True):
    file = io.BytesIO()
    savemat(file, variables, do_compression=compressed)
    return file.getvalue()


def cells(*values):
    array = np.empty((1, len(values)), object)
    for i, value in enumerate(values):
        array[0, i] = value
    return array


def outline(number, top):
    return rect(10 * number, top, 10 * number + 8, top + 20)


def boxes(count, top, dtype):
    """2 x 4 x N, or 2 x 4 for one box."""
    return np.array([outline(number, top) for number in range(count)], dtype).T.squeeze()


def synthtext(compressed=True, **changes):
    variables = {
        "charBB": cells(boxes(10, 50, np.float64), boxes(1, 50, np.uint8)),
        "wordBB": cells(boxes(4, 5, np.float32), boxes(1, 5, np.float32)),
        "imnames": cells("7/sea_3_0.jpg", "8/ant+hill_1_0.jpg"),
        "txt": cells(np.array(["Tea at\n4", "café    "]), "I"),
    }
    return matlab({name: value for name, value in (variables | changes).items() if value is not None}, compressed)


def struct_array(fields, *rows):
    return np.array([list(rows)], [(name, object) for name in fields])


def char_bound(split, compressed=True):
    go = (f"{split}/7_1.png", "Go", np.array([[1, 2, 20, 30], [150, 9, 140, 23]], np.uint8))
    one = (f"{split}/7_2.png", "5", np.array([[1, 1, 9, 9]], np.float32))
    return matlab({f"{split}CharBound": struct_array(["ImgName", "chars", "charBB"], go, one)}, compressed)


def with_lexicons(split):
    row = (f"{split}/7_1.png", "GO", cells("GO", "STOP"), cells("GO"))
    return matlab({f"{split}data": struct_array(["ImgName", "GroundTruth", "smallLexi", "mediumLexi"], row)})


def total_text(compressed=True):
    row = ["x:", np.array([10, 90, 90, 10], np.int16), "y:", np.array([10, 10, 30, 30], np.int16), "Tea", "h"]
    return matlab({"polygt": cells(*row)}, compressed)


@pytest.fixture
def scenes(here):
    picture("SynthText/7/sea_3_0.jpg")
    picture("SynthText/8/ant+hill_1_0.jpg")
    files("SynthText", {"gt.mat": synthtext(), "readme.txt": "Made-up scenes\n"})
    shutil.make_archive("SynthText", "zip", ".", "SynthText")


@pytest.fixture
def crops(here):
    for split in ("train", "test"):
        files("IIIT5K", {f"{split}CharBound.mat": char_bound(split), f"{split}data.mat": with_lexicons(split)})
        picture(f"IIIT5K/{split}/7_1.png", (300, 40))
        picture(f"IIIT5K/{split}/7_2.png", (300, 40))
    files("IIIT5K", {"lexicon.txt": "go\nstop\n", "README": "Made-up crops\n"})
    shutil.make_archive("IIIT5K", "zip", ".", "IIIT5K")


class TestSynthText:
    @pytest.mark.parametrize("compressed", [True, False])
    def test_each_word_is_followed_by_its_characters(self, compressed):
        dataset = rrcdata.read(files(".", {"renamed.bin": synthtext(compressed)}) / "renamed.bin")
        first, second = dataset
        assert (dataset.format, ids(dataset)) == ("synthtext", ["7/sea_3_0", "8/ant+hill_1_0"])
        assert [region.text for region in first.regions] == ["Tea", *"Tea", "at", *"at", "4", "4", "café", *"café"]
        assert [region.parent for region in first.regions] == [None, 0, 0, 0, None, 4, 4, None, 7, None, 9, 9, 9, 9]
        for level, count, top in [("word", 4, 5), ("char", 10, 50)]:
            found = [region.points for region in first.regions if region.level == level]
            assert found == [outline(number, top) for number in range(count)]
        assert [(each.points, each.parent) for each in second.regions] == [(outline(0, 5), None), (outline(0, 50), 0)]

    @pytest.mark.usefixtures("scenes")
    @pytest.mark.parametrize("source", ["SynthText/gt.mat", "SynthText", "SynthText.zip"])
    def test_the_words_are_cropped_from_the_releases_layout(self, source):
        rrcdata.crop(source, "crops", style="upright")
        assert texts(rrcdata.read("crops")) == ["Tea", "at", "4", "café", "I"]

    @pytest.mark.usefixtures("scenes")
    @pytest.mark.parametrize("name", ["ic15", "coco", "paddle"])
    def test_a_format_with_one_level_gets_the_words(self, name):
        rrcdata.convert("SynthText", "out/", to_format=name)
        assert texts(rrcdata.read("out")) == ["Tea", "at", "4", "café", "I"]

    @pytest.mark.parametrize(("characters", "format"), [(None, None), (cells("never read"), "synthtext:chars=false")])
    def test_words_alone(self, characters, format):
        files(".", {"gt.mat": synthtext(charBB=characters)})
        assert texts(rrcdata.read("gt.mat", format=format)) == ["Tea", "at", "4", "café", "I"]

    def test_a_picture_whose_words_do_not_fit_is_a_fault(self):
        files(".", {"gt.mat": synthtext(txt=cells("Tea at", "I"))})
        (place,) = finding(refused(rrcdata.read, "gt.mat"), "bad-record").places
        assert (place.image, place.detail) == ("7/sea_3_0", "cell 1: txt has 2 words, and wordBB 4")
        assert texts(rrcdata.read("gt.mat", skip_invalid=True)) == ["I", "I"]

    def test_a_picture_whose_characters_do_not_fit_keeps_its_words(self):
        dataset = rrcdata.read(files(".", {"gt.mat": synthtext(txt=cells("a b c d", "I"))}))
        assert texts(dataset) == [*"abcd", "I", "I"]
        assert regions(dataset)[-1].points == outline(0, 50)
        assert finding(dataset, "unmatched-characters").places[0].image == "7/sea_3_0"

    def test_a_picture_may_have_no_words(self):
        empty = cells(np.zeros((2, 4, 0)), np.zeros((0, 0)))
        dataset = rrcdata.read(files(".", {"gt.mat": synthtext(charBB=empty, wordBB=empty, txt=cells("", " "))}))
        assert [len(sample.regions) for sample in dataset] == [0, 0]

    @pytest.mark.parametrize(
        ("changes", "cause"), [({"txt": None}, "lacks SynthText's cell array txt"), ({"txt": cells("I")}, "1 in txt")]
    )
    def test_arrays_that_are_missing_or_of_another_length(self, changes, cause):
        assert cause in str(refused(rrcdata.read, files(".", {"gt.mat": synthtext(**changes)})))

    def test_other_variables_are_passed_over(self):
        files(".", {"gt.mat": synthtext(font=cells("a", "b"), lineBB=np.eye(2))})
        assert finding(rrcdata.read("gt.mat"), "passed-over").places[0].detail == "font, lineBB"
        assert "passed-over" in codes(refused(rrcdata.convert, "gt.mat", "out.parquet", strict=True))

    @pytest.mark.parametrize(
        "changes",
        [
            {"imnames": ["7/sea_3_0.jpg", "8/ant+hill_1_0.jpg"]},
            {"txt": ["Tea at 4 café", "I"]},
            {"txt": [["Tea at\n4", "café"], ["I", " "]]},
            {"txt": cells(cells("Tea at\n4", "café"), cells("I"))},
        ],
    )
    def test_lists_of_texts_as_scipy_saves_them(self, changes):
        clean = rrcdata.read(files(".", {"gt.mat": synthtext()}))
        found = rrcdata.read(files(".", {"gt.mat": synthtext(**changes)}))
        assert (found, found.findings) == (clean, ())

    @pytest.mark.parametrize("count", [1, 2, 4])
    def test_boxes_that_scipy_has_stacked(self, count):
        stacked = [boxes(count, top, np.float32) for top in (5, 50)]
        files(".", {"gt.mat": synthtext(wordBB=stacked, charBB=None, txt=cells("a " * count, "b " * count))})
        found = [region.points for region in regions(rrcdata.read("gt.mat"))]
        assert found == [outline(number, top) for top in (5, 50) for number in range(count)]

    def test_boxes_that_are_not_divided_among_the_pictures(self):
        files(".", {"gt.mat": synthtext(wordBB=boxes(5, 5, np.float32))})
        error = finding(refused(rrcdata.read, "gt.mat"), "bad-file")
        assert error.cause.startswith("wordBB is no cell array")
        assert (error.places[0].detail, "dtype=object" in error.cure) == ("its shape is 2 x 4 x 5", True)

    def test_a_file_of_many_blocks_and_batches_reads_as_scipy_reads_it(self):
        runpy.run_path(str(GENERATOR))["main"](Path(), 2500)
        loaded = loadmat("gt.mat")
        words = [word for rows in loaded["txt"].flat for word in " ".join(rows).split()]
        rrcdata.convert("gt.mat", "all.parquet")
        found = pq.read_table("all.parquet")["regions"].combine_chunks().flatten()
        for level, array, wanted in [("word", "wordBB", words), ("char", "charBB", list("".join(words)))]:
            own = found.filter(pc.equal(found.field("level"), level))
            corners = np.concatenate([cell.T.reshape(-1, 2) for cell in loaded[array].flat])
            assert own.field("text").to_pylist() == wanted
            assert np.array_equal(own.field("points").flatten().flatten(), corners.T)


@pytest.mark.usefixtures("crops")
class TestIiit5k:
    def test_a_crop_has_its_word_and_then_its_characters(self):
        dataset = rrcdata.read("IIIT5K/testCharBound.mat")
        go, _ = dataset
        assert (dataset.format, go.id, go.file_name, go.kind) == ("iiit5k", "test/7_1", "test/7_1.png", "word")
        assert [(each.text, each.level, each.parent, each.points) for each in go.regions] == [
            ("Go", "word", None, None),
            ("G", "char", 0, rect(1, 2, 21, 32)),
            ("o", "char", 0, rect(150, 9, 290, 32)),
        ]

    def test_the_other_files_have_lexicons(self):
        (sample,) = rrcdata.read("IIIT5K/traindata.mat")
        assert (sample.split, [region.text for region in sample.regions]) == ("train", ["GO"])
        assert sample.extra == {"iiit5k": {"smallLexi": ["GO", "STOP"], "mediumLexi": ["GO"]}}

    @pytest.mark.parametrize("source", ["IIIT5K", "IIIT5K.zip"])
    @pytest.mark.parametrize("name", ["lmdb", "word-list"])
    def test_the_release_gives_one_label_for_each_crop(self, source, name):
        assert codes(rrcdata.convert(source, "out/", to_format=name))["passed-over"] == 2
        assert texts(rrcdata.read("out/train")) == texts(rrcdata.read("out/test")) == ["Go", "5"]

    def test_a_split_without_characters_is_not_passed_over(self):
        Path("IIIT5K/trainCharBound.mat").unlink()
        assert texts(rrcdata.read("IIIT5K", level="word")) == ["Go", "5", "GO"]

    def test_characters_that_do_not_fit_are_left_out(self):
        rows = struct_array(["ImgName", "chars", "charBB"], ("a.png", "Go", np.ones((3, 4))))
        dataset = rrcdata.read(files("own", {"own.mat": matlab({"own": rows})}))
        assert (texts(dataset), codes(dataset)) == (["Go"], {"unmatched-characters": 1})

    def test_other_variables_are_passed_over(self):
        rows = struct_array(["ImgName", "GroundTruth"], ("a.png", "Go"))
        dataset = rrcdata.read(files("own", {"own.mat": matlab({"own": rows, "font": "serif"})}))
        assert finding(dataset, "passed-over").places[0].detail == "font"

    def test_a_list_of_dicts(self):
        row = {"ImgName": "test/7_1.png", "GroundTruth": "GO", "smallLexi": ["GO", "STOP"], "mediumLexi": cells("GO")}
        files("own", {"own.mat": matlab({"testdata": [row, {"ImgName": "b.png"}, "c.png"]})})
        assert codes(refused(rrcdata.read, "own")) == {"bad-record": 2}
        assert list(rrcdata.read("own", skip_invalid=True)) == list(rrcdata.read("IIIT5K/testdata.mat"))

    @pytest.mark.parametrize(("choice", "answer"), [("smallLexi", "STOP"), ("mediumLexi", "GO")])
    def test_one_of_its_lexicons_is_chosen(self, choice, answer):
        files(".", {"found.txt": "test/7_1.png\tSTOB\n"})
        applied = rrcdata.lexicon.apply("found.txt", lexicon=f"IIIT5K/testdata.mat:{choice}")
        assert texts(applied.dataset) == [answer]

    @pytest.mark.parametrize(
        ("given", "cure"), [("IIIT5K/testdata.mat", ":smallLexi"), ("IIIT5K:smallLexi", "testdata.mat")]
    )
    def test_a_lexicon_that_is_not_chosen_or_not_there(self, given, cure):
        files(".", {"found.txt": "test/7_1.png\tSTOB\n"})
        assert cure in finding(refused(rrcdata.lexicon.apply, "found.txt", lexicon=given), "usage").cure

    def test_a_faulty_record_is_named(self):
        rows = struct_array(["ImgName", "GroundTruth"], ("a.png", "Go"), ("b.png", 7))
        error = refused(rrcdata.read, files("own", {"own.mat": matlab({"own": rows})}))
        assert finding(error, "bad-record").places[0].detail.startswith("own(2): a text is expected")


@pytest.mark.parametrize("name", ["poly_gt_img1.mat", "gt.mat"])
def test_total_text_is_known_by_its_variable(name):
    dataset = rrcdata.read(files(".", {name: total_text()}))
    assert (dataset.format, texts(dataset)) == ("totaltext", ["Tea"])


@pytest.mark.parametrize("source", ["in", "in/gt.mat", "in.zip"])
def test_another_matlab_file_is_refused_with_what_it_holds(source):
    contents = {"gt.mat": matlab({"gt": np.eye(6), "digitStruct": struct_array(["name", "bbox"], ("1.png", 1))})}
    files("in", contents)
    archive("in.zip", contents)
    error = finding(refused(rrcdata.read, source), "unrecognised")
    assert error.places[0].detail == "it holds gt, digitStruct (name, bbox)"
    assert "SynthText" in error.cure


def test_another_matlab_file_hides_no_labels():
    weights = {"weights.mat": matlab({"w": np.eye(3)})}
    assert rrcdata.read(files("a", weights | {"gt_img_1.txt": "1,1,9,1,9,5,1,5,Tea\n"})).format == "ic15"
    assert codes(rrcdata.read(files("b", weights | {"poly_gt_img1.mat": total_text()}))) == {"passed-over": 1}


def test_a_damaged_file_among_sound_ones_is_an_error():
    files(".", {"poly_gt_img1.mat": total_text(), "poly_gt_img2.mat": total_text()[:140]})
    assert "poly_gt_img2.mat" in finding(refused(rrcdata.read, "."), "bad-file").places[0].file


def test_format_7_3_is_named():
    files(".", {"gt.mat": b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400)})
    assert "-v7" in finding(refused(rrcdata.read, "gt.mat"), "bad-file").cure


@pytest.mark.parametrize("content", [synthtext, total_text, lambda compressed: char_bound("test", compressed)])
class TestDamage:
    @pytest.mark.parametrize("compressed", [True, False])
    @pytest.mark.parametrize("end", [60, 131, 200, -3])
    def test_a_file_that_is_cut_short(self, content, compressed, end):
        files(".", {"gt.mat": content(compressed)[:end]})
        assert codes(refused(rrcdata.read, "gt.mat")) == {"bad-file": 1}

    def test_a_wrong_checksum(self, content):
        data = content(True)
        files(".", {"gt.mat": data[:-1] + bytes([data[-1] ^ 1])})
        assert codes(refused(rrcdata.read, "gt.mat")) == {"bad-file": 1}

    def test_a_type_of_values_that_does_not_exist(self, content):
        """SciPy alone ends the process on this."""
        data = content(False)
        at = data.rindex(struct.pack("<II", 1, 0)) + 8  # after the last cell's empty name
        files(".", {"gt.mat": data[:at] + b"\x63" + data[at + 1 :]})
        assert codes(refused(rrcdata.read, "gt.mat")) == {"bad-file": 1}


def test_billions_of_cells_that_are_only_stated():
    data = total_text(False).replace(struct.pack("<4I", 5, 8, 1, 6), struct.pack("<4I", 5, 8, 2**31 - 1, 6))
    assert codes(refused(rrcdata.read, files(".", {"gt.mat": data}))) == {"bad-file": 1}


def test_a_variable_that_unpacks_past_the_limit():
    data = total_text(False)
    packed = zlib.compress(data[128:132] + struct.pack("<I", 2**30) + data[136:])
    files(".", {"gt.mat": data[:128] + struct.pack("<II", 15, len(packed)) + packed})
    assert codes(refused(rrcdata.read, "gt.mat")) == {"limit": 1}
