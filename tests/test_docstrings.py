"""The docstrings of the public names, and the reference that is made of them."""

import doctest
import inspect
import pydoc
import re
from collections import Counter
from pathlib import Path

import pytest

import rrcdata
from rrcdata.formats import registry
from scripts.generating.public_names import exported, shared_keywords, with_members
from scripts.generating.python_api import PAGES, anchor_of

NAMES = with_members(exported().values())
SHARED = {keyword for meanings in shared_keywords().values() for keyword in meanings}
every_name = pytest.mark.parametrize("public", NAMES, ids=lambda public: public.name)


@pytest.fixture(scope="module")
def one_demo(tmp_path_factory):
    """One folder for all the examples, as a reader has it, so no two may write the same file."""
    return rrcdata.demo(tmp_path_factory.mktemp("demo")).destination


@every_name
def test_the_example_prints_what_it_says(public, one_demo, monkeypatch):
    monkeypatch.chdir(one_demo)
    monkeypatch.setattr(registry, "_registered", {})
    text = public.docstring.sections["Example"]
    example = doctest.DocTestParser().get_doctest(text, {"rrcdata": rrcdata}, public.name, None, 0)
    report = []
    outcome = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert outcome.attempted and not outcome.failed, "".join(report)


@every_name
def test_every_argument_and_field_is_described(public):
    docstring = public.docstring
    assert docstring.text.endswith(".")
    assert docstring.sections.keys() <= {"Args", "Attributes", "Returns", "Example"}
    arguments = docstring.entries("Args").keys()
    assert public.parameters.keys() - SHARED <= arguments <= public.parameters.keys()
    assert list(docstring.entries("Attributes")) == list(public.fields)
    if not public.is_class and not public.is_property:
        assert ("Returns" in docstring.sections) == (public.signature.return_annotation is not None)


def test_every_shared_keyword_is_taken_by_several_calls():
    uses = Counter(name for public in NAMES for name in public.parameters)
    assert [keyword for keyword in SHARED if uses[keyword] < 2] == []


def test_the_reference_has_every_name_once():
    listed = [name for jobs in PAGES.values() for names in jobs.values() for name in names.split()]
    assert sorted(listed) == sorted(exported())


@pytest.mark.parametrize("page", PAGES)
def test_the_headings_of_the_reference_have_anchors_of_their_own(page):
    text = (Path(__file__).parents[1] / f"docs/reference/{page}.md").read_text("utf-8")
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    assert all(re.fullmatch(r"[\w.()]+( [\w.()]+)*", heading, re.ASCII) for heading in headings)
    assert len(set(map(anchor_of, headings))) == len(headings)


def test_signatures_show_no_machinery():
    rrcdata.Sample("used", [rrcdata.Region()])  # on first use, pydantic makes signatures of its own
    signatures = {public.name: str(public.signature) for public in NAMES}
    assert [name for name, text in signatures.items() if re.search(r"Annotated|\*args|[ (]_[a-z]", text)] == []
    assert signatures["Region"].startswith("(points=None, text=None, *, ignore=False")


def test_help_says_where_the_shared_keywords_are():
    assert "help(rrcdata)" in pydoc.render_doc(rrcdata.convert)
    assert inspect.signature(rrcdata.evaluate).parameters["unmatched"].default == "keep"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rrcdata.evaluate("gt", "pred", protocl="iou"), r"^evaluate\(\) .* 'protocl'. Did you mean protocol\?"),
        (lambda: rrcdata.convert("gt", "out", to="coco"), r"Did you mean to_format\?"),
        (lambda: rrcdata.read("gt", from_format="coco"), r"Did you mean format\?"),
        (lambda: rrcdata.Scorer("iou", report="a.html"), r"^Scorer\(\) .* 'report'. The keywords are: protocol, "),
        (lambda: rrcdata.evaluate("gt", "pred"), r"missing a required .*argument: 'protocol'"),
    ],
)
def test_a_wrong_call_names_the_keyword_that_is_meant(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_an_unknown_field_names_the_one_that_is_meant():
    with pytest.raises(rrcdata.RrcdataError, match=r"a sample has no field 'widht'. Did you mean width\?"):
        rrcdata.Sample("a", widht=3)
