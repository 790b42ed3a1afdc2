"""The tasks that take one text file."""

from rrcdata import Region
from tests.helpers import QUAD
from tests.submissions.cases.case import Case, crop_predictions, crop_truth, scene_predictions, scene_truth


def crlf(*lines):
    return "".join(f"{line}\r\n" for line in lines)


def word_case(task, rejected):
    return Case(
        task,
        ".txt",
        truth=crop_truth("word_{}"),
        accepted='\ufeffword_1.png, "Tea, hot"\r\n2.png,"7\\"" \nword_10.png, ""',
        rejected=rejected | {"a crop that the truth lacks": ("unknown-picture", 'word_3.png, "EXIT"')},
        predictions=crop_predictions(
            "word_{}", tenth=Region(text="a\\b"), second=Region(text='7"'), first=Region(text=" Tea, hot ")
        ),
        packed=crlf('word_1.png, "Tea, hot"', r'word_2.png, "7\""', r'word_10.png, "a\\b"'),
    )


WORDS = [
    word_case(
        "ic13-words",
        {
            "no quotes": ("rejected-line", "word_1.png, EXIT"),
            "two spaces before the text": ("rejected-line", 'word_1.png,  "EXIT"'),
            "another extension": ("rejected-line", 'word_1.jpg, "EXIT"'),
        },
    ),
    word_case("ic15-words", {"no name": ("rejected-line", '"EXIT"')}),
    Case(
        "mlt-script",
        ".txt",
        truth=crop_truth("word_{}"),
        accepted="word_1.png,Latin\nword_2.png,Bangla\nword_10.png,Symbols\n",
        rejected={
            "no name": ("rejected-line", "Latin"),
            "a crop that the truth lacks": ("unknown-picture", "word_3.png,Latin"),
        },
        predictions=crop_predictions(
            "word_{}",
            tenth=Region(script="Arabic"),
            second=Region(text="出口", script="Chinese"),
            first=Region(script="Latin"),
        ),
        packed=crlf("word_1.png,Latin", "word_2.png,Chinese", "word_10.png,Arabic"),
    ),
]

RECTS = [
    Case(
        "rects-chars",
        ".txt",
        truth=crop_truth("test_ReCTS_task1_{:06}"),
        accepted="test_ReCTS_task1_000001.jpg,大\ntest_ReCTS_task1_000002.jpg,,\ntest_ReCTS_task1_000010.jpg,A\n",
        rejected={
            "a space for the comma": ("rejected-line", "test_ReCTS_task1_000001.jpg 大"),
            "a crop that the truth lacks": ("unknown-picture", "test_ReCTS_task1_000003.jpg,大"),
        },
        predictions=crop_predictions(
            "test_ReCTS_task1_{:06}", tenth=Region(text="小"), second=Region(text='"'), first=Region(text="大")
        ),
        packed=crlf(
            "test_ReCTS_task1_000001.jpg,大", 'test_ReCTS_task1_000002.jpg,"', "test_ReCTS_task1_000010.jpg,小"
        ),
    ),
    Case(
        "rects-lines",
        ".txt",
        truth=crop_truth("test_ReCTS_task2_{:06}"),
        accepted="test_000001.jpg,出口\ntest_000002.jpg,Tea, hot\ntest_000010.jpg,书店\n",
        rejected={
            "no extension": ("rejected-line", "test_000001,出口"),
            "a crop that the truth lacks": ("unknown-picture", "test_000003.jpg,出口"),
        },
        predictions=crop_predictions(
            "test_{:06}", tenth=Region(text="书店"), second=Region(text=" Tea, hot "), first=Region(text="出口")
        ),
        packed=crlf(
            "test_ReCTS_task2_000001.jpg,出口",
            "test_ReCTS_task2_000002.jpg,Tea, hot",
            "test_ReCTS_task2_000010.jpg,书店",
        ),
    ),
    Case(
        "rects-detection",
        ".txt",
        truth=scene_truth("test_{:06}"),
        accepted=f"test_000001.jpg\n{QUAD}\n{QUAD}\ntest_000002.jpg\ntest_000010.jpg\n{QUAD}\n",
        rejected={
            "a detection before any name": ("rejected-line", f"{QUAD}\ntest_000001.jpg\n"),
            "a text": ("rejected-line", f"test_000001.jpg\n{QUAD},出口\n"),
            "a picture that the truth lacks": ("unknown-picture", f"test_000003.jpg\n{QUAD}\n"),
        },
        predictions=scene_predictions("test_{:06}"),
        packed=crlf(
            "test_000001.jpg",
            "test_000002.jpg",
            "100,40,180,40,180,60,100,60",
            "10,10,90,10,90,30,10,30",
            "test_000010.jpg",
            "1,2,7,2,7,8,1,8",
        ),
    ),
    Case(
        "rects-e2e",
        ".txt",
        truth=scene_truth("test_{:06}"),
        accepted=f"test_000001.jpg\n{QUAD},出口\n{QUAD},menu.jpg\ntest_000002.jpg\ntest_000010.jpg\n",
        rejected={
            "no text": ("rejected-line", f"test_000001.jpg\n{QUAD}\n"),
            "a decimal point": ("rejected-line", f"test_000001.jpg\n{QUAD}.5,出口\n"),
        },
        predictions=scene_predictions("test_{:06}"),
        packed=crlf(
            "test_000001.jpg",
            "test_000002.jpg",
            "100,40,180,40,180,60,100,60,出口",
            "10,10,90,10,90,30,10,30,Tea, hot",
            "test_000010.jpg",
            "1,2,7,2,7,8,1,8,EXIT",
        ),
    ),
]

CASES = [*WORDS, *RECTS]
