"""The tasks of LSVT and ArT, which take one JSON object."""

from rrcdata import Region
from tests.helpers import ARC, CORNERS
from tests.submissions.cases.case import Case, crop_predictions, crop_truth, scene_predictions, scene_truth

UNTIDY = {"points": [[10, 10], [90, 10], [90, 30], [10, 30]], "confidence": 0.25}
CONFIDENT = {"points": [[100, 40], [180, 40], [180, 60], [100, 60]], "confidence": 0.75}
CERTAIN = {"points": [[1, 2], [7, 2], [7, 8], [1, 8]], "confidence": 1}
DETECTIONS = {"res_1": [], "res_2": [UNTIDY, CONFIDENT], "res_10": [CERTAIN]}
READINGS = {
    "res_1": [],
    "res_2": [UNTIDY | {"transcription": "Tea, hot"}, CONFIDENT | {"transcription": "出口"}],
    "res_10": [CERTAIN | {"transcription": "EXIT"}],
}


def scene_case(task, packed, **text):
    def results(**fields):
        return {"res_1": [fields | text], "res_2": [], "res_10": []}

    return Case(
        task,
        ".json",
        truth=scene_truth("{}"),
        accepted={
            "res_1": [{"points": ARC, "confidence": 0} | text],
            "res_2": [{"points": [[0.5, 0.5], [9.5, 0.5], [5, 9]], "confidence": 1} | text],
            "res_10": [],
        },
        rejected={
            "no confidence": ("rejected-record", results(points=CORNERS)),
            "a confidence above 1": ("rejected-record", results(points=CORNERS, confidence=1.01)),
            "a negative confidence": ("rejected-record", results(points=CORNERS, confidence=-0.01)),
            "two points": ("rejected-record", results(points=[[10, 10], [90, 30]], confidence=0.5)),
            "a counter-clockwise outline": ("counter-clockwise", results(points=ARC[::-1], confidence=0.5)),
            "a picture that the truth lacks": ("unknown-picture", {"res_3": []}),
            "a key without res_": ("wrong-name", {"1": []}),
            "JSON that is cut short": ("wrong-container", '{"res_1": ['),
        },
        predictions=scene_predictions("{}"),
        packed=packed,
    )


CASES = [
    scene_case("lsvt-detection", DETECTIONS),
    scene_case("art-detection", DETECTIONS),
    scene_case("lsvt-e2e", READINGS, transcription="出口"),
    scene_case("art-e2e", READINGS, transcription="出口"),
    Case(
        "art-words",
        ".json",
        truth=crop_truth("7_{}"),
        accepted={
            "res_7_1": [{"transcription": "出口"}],
            "res_7_2": [{"transcription": "Tea"}],
            "res_7_10": [{"transcription": ""}],
        },
        rejected={
            "a list": ("wrong-container", [{"transcription": "出口"}]),
            "a crop that the truth lacks": ("unknown-picture", {"res_8_1": [{"transcription": "出口"}]}),
        },
        predictions=crop_predictions(
            "7_{}", tenth=Region(text="EXIT"), second=Region(text=" Tea "), first=Region(text="出口")
        ),
        packed={
            "res_7_1": [{"transcription": "出口"}],
            "res_7_2": [{"transcription": "Tea"}],
            "res_7_10": [{"transcription": "EXIT"}],
        },
    ),
]
