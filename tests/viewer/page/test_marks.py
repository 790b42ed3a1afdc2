"""The characters that differ between the truth and a prediction."""

from tests.helpers import scene
from tests.scoring.cases.crops import words
from tests.scoring.cases.texts import line

# The truth, the prediction, and what is marked in each.
PAIRS = [
    ("BAKERY", "BAKER7", ["Y"], ["7"]),
    ("Open", "OPens", ["p"], ["P", "s"]),
    ("𠮷𠮷田x", "𠮷吉田y", ["𠮷", "x"], ["吉", "y"]),
    ("ax\u0301b", "axb", ["x\u0301"], []),
    ("👩\u200d🚒 a", "👩\u200d🚀 a", ["👩\u200d🚒"], ["👩\u200d🚀"]),
    ("ab", "a\u200bb", [], ["‹U+200B›"]),
    ("same", "same", [], []),
]


def whole_texts(tab):
    return tab.rows(".texts tbody tr")


def marks(tab):
    script = "(all) => all.map((mark) => [mark.title, mark.textContent])"
    return tab.page.eval_on_selector_all(".texts mark", script)


def test_whole_characters_are_marked(tab, publish, form):
    true, read, *_ = zip(*PAIRS, strict=True)
    site = publish(form, words(*true), words(*read), protocol="words")
    tab.open(site, "words", sort="listed")
    assert tab.rows(".card dd", "mark") == [marked for pair in PAIRS for marked in pair[2:]]


def test_whole_texts_have_their_edits_marked(tab, publish, form):
    truth = words("right", "a longer one", "ab", "<b>x")
    site = publish(form, truth, words("right", "a longer on", "abc", "<i>y"), protocol="cer")
    tab.open(site, "pictures").follow(".card a")
    assert whole_texts(tab) == [["<b>x", "<i>y"]]
    assert marks(tab) == [["substitutions", text] for text in "bxiy"]
    for expected in ([["insertions", "c"]], [["deletions", "e"]], []):
        tab.leave_by("n")
        assert marks(tab) == expected


def test_a_bag_marks_the_words_that_are_left_over(tab, publish):
    site = publish("file", scene(line("a b a")), scene(line("b c a")), protocol="bag-of-words")
    tab.open(site, "picture", id="img_1")
    assert (whole_texts(tab), marks(tab)) == ([["a b a", "b c a"]], [["deletions", "a"], ["insertions", "c"]])


def test_a_long_page_shows_its_wrong_rows_side_by_side(tab, publish):
    true = [f"word{number:05}" for number in range(600)]
    read = ["extra", *true[:300], *true[301:]]
    pages = [scene(line(" ".join(each))) for each in (true, read)]
    for protocol in ("cer", "wer"):
        first, *others = whole_texts(tab.open(publish("file", *pages, protocol=protocol), "picture", id="img_1"))
        assert first[1] == f"extra {first[0]}"
        assert "word00300" in others[-1][0] and others[-1][0][-20:] == others[-1][1][-20:]
        assert f"it lacks {99 - len(others)} rows" in tab.page.text_content(".whole-texts")
