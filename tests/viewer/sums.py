"""Holding the tables of a summary against the metrics of its score."""

import re

import pytest

from tests.viewer.summaries import titled

# For each protocol, what its tables must state among their counts.
_MATCHED = {"gt_care", "det_care", "gt_care − matched", "det_care − matched"}
_CREDITS = {"gt_care", "det_care", "gt_care − recall_sum", "det_care − precision_sum"}
_EDITS = {"errors", "substitutions", "deletions", "insertions"}
_CROPS = {"gt_words", "correct", "gt_words − correct"}
_VIDEOS = {"gt_care", "det_care", "misses", "false_positives", "id_switches"}
_STATED = {
    **dict.fromkeys(("ic13", "deteval", "wolf", "totaltext", "tedeval"), _CREDITS),
    **dict.fromkeys(("cer", "wer"), _EDITS),
    **dict.fromkeys(("words", "parseq", "mlt-script"), _CROPS),
    **dict.fromkeys(("video-tracking", "video-e2e"), _VIDEOS),
    **dict.fromkeys(("lsvt-e2e", "mlt-e2e"), _MATCHED | {"ned_sum", "located − matched"}),
    "ic03": {"gt_care", "det_care", "images − recall_sum", "images − precision_sum"},
    "tiou": _MATCHED | {"gt_care − tiou_recall_sum", "det_care − tiou_precision_sum"},
    "lsvt": _MATCHED | {"gt_care − matched_70", "det_care − matched_70"},
    "rctw": {"gt_care − matched + duplicates", "det_care − matched", "duplicates"},
    "rctw-e2e": {"edit_distance_sum"},
    "bag-of-words": {"gt_words − matched", "det_words − matched"},
    "cleval": {"chars_gt − chars_correct + split_penalty", "chars_det − chars_correct + merge_penalty"},
    "hiertext": _MATCHED | {"matched − tightness_sum"},
    "pixels": {"gt_pixels − matched_pixels", "det_pixels − matched_pixels"},
    "atoms": {"gt_care − well_segmented", "lost", "merged", "broken + broken_merged", "det_care − correct"},
}
_STATED_END_TO_END = {
    "cleval": {
        "e2e_chars_gt − e2e_chars_correct + e2e_split_penalty",
        "e2e_chars_det − e2e_chars_correct + e2e_merge_penalty",
    },
    "hiertext": {"gt_care − e2e_matched", "det_care − e2e_matched", "matched − e2e_matched"},
}
_EARN_ALL_OR_ERR = ("ic13", "deteval", "wolf", "totaltext", "tedeval", "cleval", "rctw-e2e", "lsvt-e2e")


def value(cell):
    return float(cell["text"].replace(",", ""))


def columns(table):
    """For each heading, the figures by the cause's key or the total's name."""
    rows = {row[0]["cause"] or row[0]["text"]: row for row in table["rows"] + table["totals"]}
    headings = enumerate(table["headings"][1:], 1)
    return {heading: {name: value(row[i]) for name, row in rows.items()} for i, heading in headings}


def assert_adds_up(sections, score):
    protocol = score.signature.partition(":")[0]
    tables = [section for section in sections if section["kind"] == "table"]
    stated = [cell for table in tables for row in table["rows"] + table["totals"] for cell in row[1:] if cell["detail"]]
    for cell in stated:
        terms = re.findall(r"(− )?(\w+)", cell["detail"])
        due = sum(-score.metrics[key] if minus else score.metrics[key] for minus, key in terms)
        assert value(cell) == pytest.approx(due, abs=0.0051), cell["detail"]
    wanted = _STATED_END_TO_END[protocol] if "e2e_hmean" in score.metrics else _STATED.get(protocol, _MATCHED)
    assert {cell["detail"] for cell in stated} >= wanted

    if table := titled(sections, "Errors by cause"):
        causes = [row[0]["cause"] for row in table["rows"]]
        for heading, column in columns(table).items():
            assert sum(map(column.get, causes)) == pytest.approx(column["All that count"], abs=0.05), heading
            if heading not in ("Words", "Detections", "Answers", "Characters"):
                assert column["ignored"] == 0, heading
                assert column["ok"] == 0 or protocol not in _EARN_ALL_OR_ERR, heading
