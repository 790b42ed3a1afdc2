"""The summary, and the cases that it leads to."""

import pytest

import rrcdata
from tests.scoring.every_protocol import sides
from tests.viewer.page.browsing import FORMS, eventually
from tests.viewer.page.streets import FOUND, TRUTH

# Follows each linked count, and gives it with the count of the grid that it leads to.
COUNTS = """async () => {
    const main = document.querySelector("main");
    const links = [...main.querySelectorAll(".table td a")].map((link) => [link.textContent, link.hash]);
    const counts = [];
    for (const [stated, address] of links) {
        delete main.dataset.ready;
        location.hash = address;
        while (!main.dataset.ready) await new Promise((resolve) => setTimeout(resolve));
        counts.push([address, stated, main.querySelector(".count").textContent.split(" ")[0]]);
    }
    return counts;
}"""


def test_the_metrics_stand_in_words_beside_their_keys(tab, streets):
    figures = {
        key: (name, value)
        for name, key, value in tab.open(streets["server"], "summary").rows("dl > .figure", "dt, code, .value")
    }
    assert figures["hmean"] == ("H-mean hmean", "0.5455")
    assert tab.texts(".figures > p > code") == [rrcdata.evaluate(TRUTH, FOUND, protocol="e2e").signature]


@pytest.mark.parametrize("protocol", ["e2e", "deteval", "cleval", "words", "cer", "video-e2e", "atoms"])
def test_each_count_leads_to_just_that_many_cases(tab, publish, tmp_path, protocol):
    sites = {form: publish(form, *sides(protocol, tmp_path, predicted=5), protocol=protocol) for form in FORMS}
    served, filed = (tab.open(sites[form], "summary").page.evaluate(COUNTS) for form in FORMS)
    assert served and served == filed
    assert [(address, listed) for address, _, listed in served] == [(address, stated) for address, stated, _ in served]


def test_a_bar_leads_to_its_errors(tab, streets, form):
    tab.open(streets[form], "summary").follow(".bars a:has-text('16–23')")
    assert (tab.words, tab.page.input_value("[name=height]")) == (["Straße"], "16-23")


def test_the_curve_has_axes_and_the_option_of_its_best_point(tab, streets, form):
    tab.open(streets[form], "summary")
    eventually(lambda: tab.texts(".plot .axis"), ["Recall", "Precision"])
    assert tab.texts(".curve code") == ["--min-confidence 0.7"]
    assert tab.texts(".curve output") == ["From 0.7 on: precision 1.0000, recall 0.5000 and H-mean 0.6667."]
    tab.page.press(".curve input", "End")
    assert tab.texts(".curve output") == ["From 0.9 on: precision 1.0000, recall 0.1667 and H-mean 0.2857."]


def test_the_statistics_are_a_summary_alone(tab, tmp_path):
    rrcdata.info(TRUTH, report=tmp_path / "page.html")
    tab.open((tmp_path / "page.html").as_uri(), "words")
    assert (tab.view, tab.count("a")) == ("summary", 0)
    assert tab.rows(".bars:has-text('Pictures by split') tr", "th, td:last-child") == [["val", "2"], ["test", "2"]]
