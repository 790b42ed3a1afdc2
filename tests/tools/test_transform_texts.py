import json
import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rrcdata
from rrcdata import Dataset, Region, Sample, transform
from rrcdata.core import limits
from tests.helpers import QUAD, WRITABLE, box, codes, files, finding, ids, picture, refused, regions, scene, texts, tree


def words(*spelled, **fields):
    return scene(*(box(10, 30 * i, 90, 30 * i + 20, text, **fields) for i, text in enumerate(spelled)))


def crops(*spelled):
    return Dataset([Sample(f"word_{i}", [Region(text=text)], kind="word") for i, text in enumerate(spelled)])


def spelled_out(word):
    chars = [box(10 * i, 0, 10 * i + 10, 20, char, level="char", parent=0) for i, char in enumerate(word)]
    return scene(box(0, 0, 10 * len(word), 20, word, level="word"), *chars)


def paragraph(*spelled, separator=" "):
    text = separator.join(spelled)
    parts = [box(50 * i, 0, 50 * i + 40, 20, word, level="word", parent=1) for i, word in enumerate(spelled)]
    return scene(box(0, 0, 200, 20, text, level="paragraph"), box(0, 0, 200, 20, text, level="line", parent=0), *parts)


def test_the_order_is_fixed_and_each_step_is_counted(cli):
    files("gt", {"gt_img_1.txt": f"{QUAD},\uff23afe\u0301\n{QUAD},頭髮\n{QUAD},###\n{QUAD},ok\n"})
    replacing = ["--replace", "caf\u00e9|头", "X", "--replace", "X", "Y"]
    ran = cli("transform", "gt", "out", *replacing, "--chinese", "simplified", "--case", "lower", "--normalize", "NFKC")
    assert ran.status == 0 and "Changed 2 texts." in ran.out
    assert texts(rrcdata.read("out")) == ["Y", "Y发", None, "ok"]
    counts = cli("transform", "gt", "b", *replacing, "--case", "upper", "--normalize", "nfkc", "--json").json
    assert [counts[key] for key in ("normalized", "recased", "converted", "replaced")] == [1, 2, 0, [0, 0]]


@given(st.lists(st.text("aZ \u00df\u03a3\u0130\u0301\ufb01\uff21\x00", max_size=5), min_size=1, max_size=6))
def test_the_fast_paths_give_what_python_does(spelled):
    spelled = [f"x{text}" for text in spelled]
    for case in ("lower", "upper"):
        expected = [getattr(unicodedata.normalize("NFKC", text), case)() for text in spelled]
        assert texts(transform(crops(*spelled), normalize="NFKC", case=case, chinese="simplified").dataset) == expected


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "no change is asked for"),
        (["--replace", "(", "x"], "not a regular expression"),
        (["--replace", "a", r"\1"], "invalid group reference"),
        (["--replace", "(a)", r"\g<b>"], "unknown group name"),
        (["--replace", "a", "\\"], "for a backslash"),
        (["--replace", "", "x"], "empty PATTERN"),
        (["--replace", "a"], "requires 2 arguments"),
        (["--case", "lower", "--case", "upper"], "given 2 times"),
    ],
)
def test_wrong_usage_is_told_before_anything_is_read(cli, arguments, said):
    ran = cli("transform", "nowhere", "out", *arguments)
    assert ran.status == 2 and said in ran.err


def test_a_pattern_and_a_text_may_have_dashes_groups_and_backslashes(cli):
    files("gt", {"gt_img_1.txt": f"{QUAD},a-b\n"})
    assert cli("transform", "gt", "out", "--replace", "-b", "--force", "--replace", "(a)", r"\1\\").status == 0
    assert texts(rrcdata.read("out")) == ["a\\--force"]


def test_the_mark_is_never_touched():
    source = scene(
        box(0, 0, 9, 9, ignore=True),
        box(0, 0, 9, 9, "FAINT", ignore=True),
        box(0, 0, 9, 9, "###", level="word"),
        box(0, 0, 9, 9, "\uff03\uff03\uff03"),
        box(0, 0, 9, 9, "#1 ### B"),
    )
    result = transform(source, normalize="NFKC", case="lower", replace=[("#", "n")]).dataset
    assert texts(result) == [None, "faint", "###", "\uff03\uff03\uff03", "n1 ### b"]
    assert [region.ignore for region in regions(result)] == [True, True, False, False, False]


@pytest.mark.parametrize("text", ["", " ", "###", '"###"'])
def test_a_text_that_is_used_up_is_neither_a_word_nor_background(text):
    options = {"replace": [("bad", text)]}
    truth = transform(words("bad", "good"), **options)
    assert [(region.text, region.ignore) for region in regions(truth.dataset)] == [(None, True), ("good", False)]
    assert truth.failed_regions == codes(truth)["unusable-text"] == 1
    assert texts(transform(Dataset(words("bad", "good"), role="results"), **options).dataset) == ["good"]
    assert ids(transform(crops("bad", "good"), **options).dataset) == ["word_1"]
    assert "nothing-left" in codes(transform(crops("bad"), **options))


@pytest.mark.parametrize(
    ("word", "options", "expected"),
    [
        ("aß", {"case": "upper"}, ["ASS", "A", "SS"]),
        ("ΟΣ", {"case": "lower"}, ["ος", "ο", "ς"]),
        ("头发", {"chinese": "traditional"}, ["頭髮", "頭", "髮"]),
        ("corn", {"replace": [("rn", "m")]}, ["com", "c", "o", "m"]),
        ("abc", {"replace": [("ab", "xy")]}, ["xyc", "x", "y", "c"]),
        ("sos", {"replace": [("s$", "")]}, ["so", "s", "o", None]),
        ("ab", {"replace": [("ab", "")]}, [None, None, None]),
    ],
)
def test_characters_spell_their_word(word, options, expected):
    assert texts(transform(spelled_out(word), **options).dataset) == expected


@given(
    st.text("abc", min_size=1, max_size=6),
    st.sampled_from(["^", "$", "ab", "a*", "b?", "(?<=a)b", "^.", "c+$", ".."]),
    st.sampled_from(["", "x", "xyz", r"\g<0>\g<0>"]),
)
def test_characters_spell_their_word_after_any_replacement(word, pattern, text):
    whole, *chars = texts(transform(spelled_out(word), replace=[(pattern, text)]).dataset)
    assert (whole or "") == "".join(filter(None, chars)) == re.sub(pattern, text, word)


def test_lines_and_paragraphs_agree_with_their_words():
    def changed(source, **options):
        return texts(transform(source, **options).dataset)

    assert changed(paragraph("Hi,", "you."), replace=[("[.,]$", "")]) == ["Hi you", "Hi you", "Hi", "you"]
    assert changed(paragraph("A", "&", "B"), replace=[("&", "")]) == ["A B", "A B", "A", None, "B"]
    assert changed(paragraph("A", "7"), replace=[(r".*\d.*", "###")]) == [None, None, "A", None]
    assert changed(paragraph("头", "发", separator=""), chinese="traditional") == ["頭髮", "頭髮", "頭", "髮"]
    spanned = transform(paragraph("IN", "NEW", "YORK"), replace=[("NEW YORK", "NYC")]).dataset
    assert texts(spanned) == ["IN NYC", "IN NYC", "IN", "NYC"]
    assert regions(spanned)[3].box == (50, 0, 140, 20)


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("[- ]", "_", ["a_b_c._d."] * 3),
        ("-|b c", "+", ["a++. d.", "a++. d.", "a++.", "d."]),
        (r"\.$|b c", "", ["a- d", "a- d", "a-", None, "d"]),
        (r"-|(?<= )d", "X", ["aXb c. X.", "aXb c. X.", "aXb", "c.", "X."]),
    ],
)
def test_a_match_in_a_word_does_not_hide_those_of_its_line(pattern, text, expected):
    assert texts(transform(paragraph("a-b", "c.", "d."), replace=[(pattern, text)]).dataset) == expected


@given(
    st.lists(st.text("ab-", min_size=1, max_size=3), min_size=1, max_size=4),
    st.sampled_from(["[- ]", "a b|-", r"\s*-\s*", "[^a]", "b+ ?", " "]),
    st.sampled_from(["_", "", " ", " x ", "xy"]),
)
def test_a_line_with_words_gets_every_replacement(spelled, pattern, text):
    found = texts(transform(paragraph(*spelled), replace=[(pattern, text)]).dataset)
    whole, line, *parts = ((each or "").split() for each in found)
    assert whole == line == re.sub(pattern, text, " ".join(spelled)).split()
    assert "".join(line) == "".join(word for part in parts for word in part)


def test_a_match_across_two_lines_is_replaced_in_their_paragraph():
    rows = [box(0, 0, 90, 20, "a.b-", level="line", parent=0), box(0, 30, 90, 50, "c", level="line", parent=0)]
    source = scene(box(0, 0, 90, 50, "a.b-\nc", level="paragraph"), *rows)
    assert texts(transform(source, replace=[(r"\.|-\n", "")]).dataset) == ["abc", "ab-", "c"]


@pytest.mark.parametrize("pattern", ["[[:punct:]]", "[^[:alpha:]]", r"a[\]_[:digit:]]+"])
def test_no_option_takes_a_posix_class(cli, pattern):
    files("gt", {"gt_img_1.txt": f"{QUAD},a\n", "gt_img_2.txt": f"{QUAD},b\n"})
    for command, *options in [
        ("transform", "--replace", pattern, ""),
        ("filter", "--text", pattern),
        ("split", "--folds", "2", "--group", pattern),
    ]:
        ran = cli(command, "gt", "out", *options)
        assert ran.status == 2 and "Python has no POSIX classes" in ran.err


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("pattern", ["[[(]", "[[:]", "[a&&[]", r"\[(?:[:alpha:])?", r"[\[:alpha:]]?"])
def test_a_set_that_only_looks_like_one_keeps_its_meaning(pattern):
    assert texts(transform(crops("x[y"), replace=[(pattern, "")]).dataset) == ["xy"]


def test_characters_without_a_parent_follow_the_line_that_they_lie_in():
    chars = [box(0, 0, 20, 20, "头", level="char"), box(20, 0, 40, 20, "发", level="char")]
    result = transform(scene(box(0, 0, 40, 20, "头发", level="line"), *chars), chinese="traditional")
    assert texts(result.dataset) == ["頭髮", "頭", "髮"]


@pytest.mark.parametrize("name", sorted(WRITABLE.keys() - {"ic13-chars"}))
def test_no_format_gives_the_old_text_back(here, name):
    picture("images/walk/1.jpg")
    kind = "word" if name in ("words", "word-list", "lmdb", "sidecar", "file-names") else "scene"
    source = Dataset([Sample("walk/1", [box(10, 10, 190, 30, "Bygone times")], kind=kind, file_name="walk/1.jpg")])
    rrcdata.convert(source, "old/", to_format=name, images="images")
    images = "images" if kind == "scene" else None
    has_texts = any(texts(rrcdata.read("old", format=name, images=images)))
    level = "word" if has_texts and kind == "scene" else None
    transform("old", "new/", replace=[("Bygone", "Modern")], to_level=level, from_format=name, images=images)
    expected = ["Modern", "times"] if level else ["Modern times" if has_texts else None]
    found = regions(rrcdata.read("new", format=name, images=images))
    assert [region.text for region in [each for each in found if each.level == "word"] or found] == expected
    assert [path for path, content in tree("new").items() if b"Bygone" in content + path.encode()] == []


@pytest.mark.parametrize("name", ["ic13-chars", "rects", "hocr", "page"])
def test_formats_with_characters_get_the_new_ones(here, name):
    transform(spelled_out("aßrn"), "new/", case="upper", replace=[("RN", "M")], to_format=name, image_size="99x99")
    assert [each.text for each in regions(rrcdata.read("new")) if each.level == "char"] == ["A", "SS", "M"]


def coco(**fields):
    annotation = {"id": 5, "image_id": 1, "category_id": 1, "bbox": [10, 10, 80, 20], **fields}
    images = [{"id": 1, "file_name": "a.jpg", "width": 200, "height": 100}]
    categories = [{"id": 1, "name": "old sign"}]
    return files(".", {"old.json": {"images": images, "annotations": [annotation], "categories": categories}})


def annotations():
    return json.loads(Path("new.json").read_text("utf-8"))["annotations"]


def test_what_coco_keeps_of_the_old_text_and_outline_goes(here):
    coco(utf8_string="old sign", note="old sign", rec=[1, 2], bezier_pts=[0] * 16, rbox=[1, 2], font="serif")
    result = transform("old.json", "new.json", case="upper", from_format="coco")
    (changed,) = annotations()
    assert changed["utf8_string"] == changed["note"] == "OLD SIGN" and "rec" not in changed
    assert finding(result, "lost-extra").count == 1 and '"old sign"' in Path("new.json").read_text("utf-8")  # the class

    transform("old.json", "new.json", to_level="word", from_format="coco", force=True)
    assert [(each["id"], each["utf8_string"], each["font"]) for each in annotations()] == [
        (1, "old", "serif"),
        (2, "sign", "serif"),
    ]
    assert {"note", "rec", "bezier_pts", "rbox"}.isdisjoint(key for each in annotations() for key in each)


def test_the_alphabet_of_rec_grows_with_the_texts(here):
    coco(rec=[0, 1, 37], bezier_pts=[10, 10, 30, 10, 60, 10, 90, 10, 90, 30, 60, 30, 30, 30, 10, 30])
    transform("old.json", "new.json", case="upper")
    assert annotations()[0]["rec"] == [33, 34, 96]


def test_the_places_of_characters_go_when_their_number_changes():
    source = words("aß", "ab", extra={"ctw1500": {"pts": [[1, 1], [2, 2]]}})
    assert [bool(region.extra) for region in regions(transform(source, case="upper").dataset)] == [False, True]


def test_the_texts_of_tracks_change_too(here):
    kept = {"icdar-video": {"track": "1", "track_text": "Exit 1"}}
    rrcdata.convert(Dataset([Sample("walk/1", [box(0, 0, 9, 9, "1", extra=kept)])]), "old", to_format="icdar-video")
    transform("old", "new", case="upper", replace=[("1", "2")])
    (region,) = regions(rrcdata.read("new"))
    assert (region.text, region.extra["icdar-video"]) == ("2", {"track": "1", "track_text": "EXIT 2"})


def test_the_result_does_not_depend_on_the_batches(here, monkeypatch):
    line = "0,0,40,0,40,20,0,20,Ab\n50,0,90,0,90,20,50,20,cd\n0,50,40,50,40,70,0,70,!\n"
    files("gt", {f"gt_img_{number}.txt": line for number in range(12)})
    options = {"case": "upper", "replace": [("!", "")], "to_level": "line"}
    whole = transform("gt", **options)
    monkeypatch.setattr(limits, "BATCH_REGIONS", 4)
    monkeypatch.setattr(limits, "SPOOL_BYTES", 0)
    batched = transform("gt", **options)
    assert batched.dataset == whole.dataset and batched.to_dict() == whole.to_dict()
    assert (whole.recased, whole.replaced, whole.joined_words, whole.joined_lines) == (24, (12,), 24, 12)


def test_the_source_is_never_overwritten(here):
    files("gt", {"gt_img_1.txt": f"{QUAD},a\n"})
    refused(transform, "gt", "gt", case="upper", force=True)
    assert texts(rrcdata.read("gt")) == ["a"]
