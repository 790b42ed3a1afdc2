import re

import pytest

from rrcdata.cli.app import COMMANDS, JOBS
from scripts.generating.commands import pages, prose

PAGES = pages()


def widest(text):
    return max(map(len, text.splitlines()))


def test_the_overview_has_every_job_and_whole_summaries(cli):
    out = cli("--help").out
    assert widest(out) <= 80 and "`rrcdata demo DIR`" in out
    assert all(f"\n{job}:\n" in out for job in JOBS)
    for name, page in PAGES.items():
        assert re.search(rf"(?m)^  {name} +{re.escape(page.paragraphs[0])}$", out), name


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_is_whole_and_ends_with_its_examples(cli, name):
    page = PAGES[name]
    out = cli(*name.split(), "--help").out
    assert widest(out) <= 80 and not re.search(r"[{}]|<\w+>|\[required\]", out)
    assert len(page.paragraphs) > 1
    for term, meaning in page.arguments + page.options + page.shared:
        assert term in out and meaning.endswith(".") and meaning[0] != " ", term
    assert 1 <= len(page.examples) <= 3
    assert all(example.startswith("# ") and f"\nrrcdata {name}" in example for example in page.examples)
    lines = "\n\n".join(page.examples).splitlines()
    assert [line.strip() for line in out.splitlines()[-len(lines) :]] == lines


def test_own_options_come_first_and_the_usage_names_what_is_required(cli):
    out = cli("evaluate", "-h").out
    assert out.startswith("Usage: rrcdata evaluate GT PRED --protocol PROTOCOL [OPTIONS]\n")
    assert out.index("\n  --pred-from") < out.index("\nShared options:") < out.index("\n  --images")
    assert PAGES["view"].usage == "rrcdata view SRC [PRED...] [OPTIONS]"


def test_a_shared_option_has_one_meaning():
    entries = {entry for page in PAGES.values() for entry in page.shared}
    assert len(dict(entries)) == len(entries)


def test_a_group_without_a_command_lists_its_own(cli):
    ran = cli("lexicon")
    assert ran.status == 2 and "\n  weak " in ran.err and "convert" not in ran.err


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("covert", "convert"), ("eval", "evaluate"), ("lexicon week", "weak"), ("pack", "submission pack")],
)
def test_a_mistyped_command_suggests_the_right_one(cli, typed, meant):
    ran = cli(*typed.split())
    assert ran.status == 2 and f"Did you mean '{meant}'" in ran.err


@pytest.mark.parametrize("listing", ["formats", "protocols", "tasks", "formats coco", "protocols e2e"])
def test_a_listing_fits_the_terminal(cli, listing):
    assert widest(cli(*listing.split()).out) <= 80


def test_the_reference_takes_no_help_for_markup():
    assert prose("Give --to a*<b, or `a* --to`.") == "Give `--to` a\\*&lt;b, or `a* --to`."
