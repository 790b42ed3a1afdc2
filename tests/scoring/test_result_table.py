"""`compare` with any number of methods, protocols and lexicons."""

import csv
from collections import Counter
from pathlib import Path

import pytest

import rrcdata
from rrcdata.files.source import Source
from tests.helpers import QUAD, codes, files, finding, refused

pytestmark = pytest.mark.usefixtures("here")
PICTURES = 40


def method(folder, misread=(), missed=(), line=f"{QUAD},OPEN\n"):
    lines = dict.fromkeys(range(PICTURES), line) | dict.fromkeys(misread, f"{QUAD},OPEM\n") | dict.fromkeys(missed, "")
    return str(files(folder, {f"res_img_{number}.txt": text for number, text in lines.items()}))


@pytest.fixture(autouse=True)
def sources(here):
    files("gt", {f"gt_img_{number}.txt": f"{QUAD},OPEN\n" for number in range(PICTURES)})
    files(".", {"weak.txt": "OPEN\nLATE\n", "other.txt": "OPAL\nLATE\n"})
    method("best", misread=[0, 1])
    method("close", misread=[2, 3, 4])
    method("poor", misread=range(10), missed=range(10, 30))


def names(result):
    return [row.method for row in result.rows]


def test_each_row_is_what_evaluate_gives(cli):
    lexicons = ["--lexicon", "W=weak.txt", "--lexicon", "O=other.txt", "--lexicon", "none"]
    rows = cli("compare", "gt", "best", "poor", "--protocol", "iou", "--protocol", "e2e", *lexicons, "--json").json[
        "rows"
    ]
    assert [(row["method"], row["protocol"], row["lexicon"]) for row in rows] == [
        (name, *column)
        for name in ("best", "poor")
        for column in [("iou", None), ("e2e", "W"), ("e2e", "O"), ("e2e", None)]
    ]
    for row in rows:
        lexicon = {"W": "weak.txt", "O": "other.txt", None: None}[row["lexicon"]]
        alone = rrcdata.evaluate("gt", row["method"], protocol=row["signature"], lexicon=lexicon)
        assert (row["signature"], row["metrics"]) == (alone.signature, alone.metrics)
        assert row["interval"][0] <= row["score"] == row["metrics"]["hmean"] <= row["interval"][1]
    assert [row["score"] for row in rows[:4]] == pytest.approx([1, 1, 0, 0.95])


def test_ranks_and_who_is_not_significantly_behind():
    result = rrcdata.compare("gt", "poor", "close", "best", method("twin", misread=[0, 1]), protocol="e2e")
    assert [(row.rank, row.among_best) for row in result.rows] == [(4, False), (3, True), (1, True), (1, True)]
    assert (result.a, result.p_value, result.most_different) == (None, None, ())


def test_an_interval_does_not_depend_on_the_other_methods():
    (alone,) = rrcdata.compare("gt", "poor", protocol="e2e").rows
    assert (alone.rank, alone.among_best, alone.p_value) == (1, True, None)
    assert rrcdata.compare("gt", "best", "poor", protocol="e2e").b.interval == alone.interval
    assert rrcdata.compare("gt", "best", "close", "poor", protocol=["iou", "e2e"]).rows[-1].interval == alone.interval


def test_p_values_allow_for_the_number_of_methods():
    behind = [method(f"behind_{start}", misread=[0, 1, *range(start, start + 6)]) for start in (10, 20)]
    assert rrcdata.compare("gt", "best", behind[0], protocol="e2e").rows[1].p_value == 2 / 64
    assert [row.p_value for row in rrcdata.compare("gt", "best", *behind, protocol="e2e").rows] == [
        None,
        4 / 64,
        4 / 64,
    ]


def test_two_methods_under_one_protocol_get_a_verdict(cli):
    assert "A is better: p < 0.0001, on 40 pictures." in cli("compare", "gt", "best", "poor", "--protocol", "e2e").out
    assert "B is better" in cli("compare", "gt", "poor", "best", "--protocol", "e2e").out
    assert "may be chance" in cli("compare", "gt", "best", method("near", misread=range(2, 6)), "--protocol", "e2e").out


def test_the_terminal_shows_each_column_by_rank(cli):
    lines = cli("compare", "gt", "poor", "close", "best", "--protocol", "e2e").out.splitlines()
    assert [line.split()[:3] for line in lines[4:7]] == [
        ["1", "best", "0.9500"],
        ["2", "close", "0.9250"],
        ["3", "poor", "0.3333"],
    ]
    assert ["*" in line for line in lines[4:7]] == [True, True, False]


def test_each_source_is_read_once(monkeypatch):
    opened = Counter()
    start = Source.__init__

    def counted(self, path, *more, **options):
        opened[str(path)] += 1
        start(self, path, *more, **options)

    monkeypatch.setattr(Source, "__init__", counted)
    rrcdata.compare("gt", "best", protocol="e2e", lexicon="weak.txt")
    once = dict(opened)
    opened.clear()
    rrcdata.compare("gt", "best", "poor", protocol=["iou", "e2e", "word-spotting"], lexicon=["weak.txt", "none"])
    assert opened == once | {"poor": once["best"]}


def test_a_protocol_that_is_named_twice_is_scored_once():
    result = rrcdata.compare("gt", "best", protocol=["iou", "ic15", "iou:iou_threshold=0.5", "iou:iou_threshold=0.7"])
    assert [row.protocol for row in result.rows] == ["iou", "iou:iou_threshold=0.7"]


def test_a_signature_takes_only_its_own_lexicon():
    signature = rrcdata.evaluate("gt", "best", protocol="e2e", lexicon="weak.txt", max_distance=1).signature
    result = rrcdata.compare("gt", "best", protocol=signature, lexicon={"O": "other.txt", "W": "weak.txt"})
    assert [(row.lexicon, row.signature) for row in result.rows] == [("W", signature)]
    assert codes(refused(rrcdata.compare, "gt", "best", protocol=signature, lexicon="other.txt")) == {"cannot-score": 1}


def test_a_lexicon_never_changes_detection():
    options = {"lexicon": "other.txt", "max_distance": 0, "unmatched": "drop"}
    detection, reading = rrcdata.compare("gt", "best", protocol=["iou", "e2e"], **options).rows
    assert (detection.lexicon, detection.score, reading.lexicon, reading.metrics["det_care"]) == (None, 1, "other", 0)


def test_a_detector_has_no_score_for_reading():
    method("boxes", line=f"{QUAD}\n")
    result = rrcdata.compare("gt", "boxes", "best", protocol=["iou", "e2e"], output="table.md")
    assert [(row.method, row.protocol) for row in result.rows] == [("boxes", "iou"), ("best", "iou"), ("best", "e2e")]
    assert "boxes" in finding(result, "detection-only").message
    assert Path("table.md").read_text("utf-8").splitlines()[2].endswith("| - | - | - |")
    assert "method boxes" in str(refused(rrcdata.compare, "gt", "boxes", "best", protocol="e2e"))


def test_a_warning_names_its_method():
    Path("poor/res_img_0.txt").unlink()
    assert (
        "method poor"
        in finding(rrcdata.compare("gt", "best", "poor", protocol=["iou", "e2e"]), "no-predictions").message
    )


def test_methods_with_one_name_are_told_apart():
    for name in ("ours.zip", "ours.parquet", "v1.5/"):
        rrcdata.convert("best", name, to_format="parquet" if "parquet" in name else "ic15")
    given = [method("a/results"), method("b/results"), "ours.zip", "ours.parquet", "v1.5", "best", "best/"]
    expected = ["a/results", "b/results", "ours.zip", "ours.parquet", "v1.5", "best (1)", "best (2)"]
    assert names(rrcdata.compare("gt", given, protocol="iou")) == expected
    assert names(rrcdata.compare("gt", "ours.zip", rrcdata.read("best"), protocol="iou")) == ["ours", "B"]


def test_methods_may_be_given_names():
    method("lr=0.1")
    result = rrcdata.compare("gt", "Ours (k=3)=best", "lr=0.1", "best=poor", "best", {"Other": "close"}, protocol="iou")
    assert names(result) == ["Ours (k=3)", "lr=0.1", "best", f"{Path.cwd().name}/best", "Other"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("best --lexicon W=weak.txt --lexicon W=other.txt", "'W'"),
        ("best --lexicon none --lexicon NONE", "'none'"),
        ("best --lexicon none=weak.txt", "'none'"),
        ("best --lexicon W=", "'W='"),
        ("Ours=best Ours=poor", "'Ours'"),
        ("best --output table.xlsx", "table.xlsx"),
        ("best --output table.md --output ./table.md", "table.md"),
        ("best --max-distance 1 --lexicon none", "--max-distance"),
    ],
)
def test_usage_errors_name_their_cause(cli, arguments, named):
    ran = cli("compare", "gt", *arguments.split(), "--protocol", "e2e")
    assert ran.status == 2 and named in ran.err


def test_each_method_may_have_its_own_format(cli):
    rrcdata.convert("poor", "poor.json", to_format="lsvt")
    formats = ["--pred-from", "ic15", "--pred-from", "lsvt"]
    assert cli("compare", "gt", "best", "poor.json", "--protocol", "iou", *formats).status == 0


def test_csv_has_every_figure_and_no_formula():
    result = rrcdata.compare(
        "gt", {"=1+1": "best", 'a,"b"': "poor"}, protocol="e2e", lexicon={"@W": "weak.txt"}, output="t.csv"
    )
    with open("t.csv", newline="", encoding="utf-8") as file:
        lines = list(csv.DictReader(file))
    assert [(line["method"], line["lexicon"], line["rank"]) for line in lines] == [
        ("'=1+1", "'@W", "1"),
        ('a,"b"', "'@W", "2"),
    ]
    assert [(float(line["hmean"]), float(line["interval_low"])) for line in lines] == [
        (row.score, row.interval[0]) for row in result.rows
    ]


def test_markdown_keeps_names_as_text():
    methods = {"<b>|*x*_\n": "best", "a_b": "close", "[c](d)": "poor"}
    rrcdata.compare("gt", methods, protocol="e2e", lexicon={"W|": "weak.txt", "none": None}, output="t.md")
    header, _, *rows = Path("t.md").read_text("utf-8").splitlines()[:5]
    assert header == r"| Method | e2e H-mean W\| | e2e H-mean None |"
    assert [row.split(" | ")[0] for row in rows] == [r"| &lt;b&gt;\|\*x\*\_\\n", "| a_b", r"| \[c\](d)"]
    assert [row.split(" | ")[2].split()[0] for row in rows] == ["**95.0**", "**92.5**", "33.3"]


def test_latex_keeps_names_as_text():
    methods = {r"\input{x}": "best", "[R&D]_50%--#": "poor"}
    rrcdata.compare("gt", methods, protocol=["iou", "e2e"], lexicon={"$W^\n": "weak.txt"}, output="t.tex")
    lines = [line for line in Path("t.tex").read_text("utf-8").splitlines() if not line.startswith("%")]
    assert lines[0] == r"\begin{tabular}{lcccc}"
    assert lines[3] == r"Method & Precision & Recall & H-mean & \$W\textasciicircum{}\textbackslash{}n \\"
    assert lines[5].startswith(
        r"\textbackslash{}input\{x\} & 100.0 & 100.0 & \textbf{100.0} {\scriptsize [100.0, 100.0]}"
    )
    assert lines[6].startswith(r"{[}R\&D{]}\_50\%-{}-\# & 100.0 & 50.0 & 66.7 ")


def test_tables_replace_nothing_unasked(cli):
    files(".", {"old.md": "mine", "words.csv": "word\nOPEN\n"})
    command = ["compare", "gt", "best", "--protocol", "e2e", "--json", "--output", "new.tex", "--output"]
    assert cli(*command, "old.md").codes == {"destination-exists": 1}
    assert cli(*command, "words.csv", "--lexicon", "words.csv", "--force").codes == {"destination-is-source": 1}
    assert not Path("new.tex").exists() and Path("old.md").read_text("utf-8") == "mine"
    assert cli(*command, "old.md", "--force").json["destinations"] == ["new.tex", "old.md"]


def test_few_pictures_give_no_interval_and_no_bold():
    few = [rrcdata.read(name)[:4] for name in ("gt", "best", "close", "poor")]
    result = rrcdata.compare(*few, protocol="e2e", output="t.md")
    assert [row.interval for row in result.rows] == [None] * 3 and "few-pictures" in codes(result)
    assert "**" not in Path("t.md").read_text("utf-8")


def test_few_resamples_still_tell_many_methods_from_the_best():
    result = rrcdata.compare("gt", "best", ["poor"] * 7, protocol="e2e", resamples=100)
    assert [row.among_best for row in result.rows] == [True] + [False] * 7


def test_two_named_methods_keep_their_names_in_the_verdict(cli):
    out = cli("compare", "gt", "Base=poor", "Ours=best", "--protocol", "e2e").out
    assert "Ours is better" in out and "share of Base - Ours" in out


def test_signatures_that_differ_name_their_methods(cli):
    method("sure", line=f"{QUAD},0.9,OPEN\n")
    out = cli("compare", "gt", "best", "sure", "poor", "--protocol", "iou", "--output", "t.md").out
    for text in (out, Path("t.md").read_text("utf-8")):
        assert "confidences=false (best, poor)" in text and "confidences=true (sure)" in text


def test_a_column_on_fewer_pictures_says_so(cli):
    Path("poor/res_img_0.txt").unlink()
    protocols = ["--protocol", "iou", "--protocol", "totaltext:skip_missing=true"]
    assert "only 39 pictures" in cli("compare", "gt", "best", "poor", *protocols, "--output", "t.md").out
    table = Path("t.md").read_text("utf-8")
    assert "on 40 pictures. Those under totaltext:skip_missing=true are on 39 pictures." in table


def test_every_kind_of_hmean_has_that_heading():
    rrcdata.compare("gt", "best", protocol=["tiou", "cleval:e2e=true"], output="t.md")
    assert Path("t.md").read_text("utf-8").splitlines()[0].count(" H-mean |") == 2


def test_latex_spells_out_greek_letters():
    rrcdata.compare("gt", {"Ours, λ≥1": "best"}, protocol="iou", output="t.tex")
    assert r"Ours, $\lambda$$\geq$1 &" in Path("t.tex").read_text("utf-8")


def test_a_mistyped_path_with_an_equals_sign_is_named_whole():
    method("runs/lr=0.1")
    assert "runs/lr=0.2" in str(refused(rrcdata.compare, "gt", "runs/lr=0.2", protocol="iou"))


def test_a_name_cannot_be_empty():
    assert codes(refused(rrcdata.compare, "gt", "best", protocol="e2e", lexicon={"": "weak.txt"})) == {"usage": 1}


def test_the_reach_of_a_lexicon_in_one_signature_holds_for_all_protocols():
    options = {"lexicon": "weak.txt", "protocol": ["word-spotting", "e2e:max_distance=0"]}
    result = rrcdata.evaluate("gt", "best", **options)
    assert [score.metrics["matched"] for score in result.results] == [38, 38]
    assert "max_distance=0" in result.lexicon
