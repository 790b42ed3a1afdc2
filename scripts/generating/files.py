"""Every generated file. In the manual, that is what stands between two marks, and the outputs of the examples."""

import json
import re
from pathlib import Path

from . import commands, format_samples, python_api, tables
from .examples import followed
from .schemas import schemas

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SECTIONS = tables.SECTIONS | python_api.SECTIONS | commands.SECTIONS | format_samples.SECTIONS
MARKED = re.compile(r"(?P<opening><!-- generated: (?P<section>[\w-]+) -->\n).*?(?P<closing><!-- end -->)", re.DOTALL)
# Its examples stand each by itself, and are run by the tests of the command line.
NOT_FOLLOWED = ROOT / "docs/reference/commands.md"


def schema_files():
    """The content of each, by its path."""
    files = {}
    for name, schema in schemas():
        files[ROOT / f"schemas/{name}.json"] = json.dumps(schema, indent=1, sort_keys=True) + "\n"
    return files


def _filled(marked):
    content = SECTIONS[marked["section"]]()
    return f"{marked['opening']}\n{content}\n\n{marked['closing']}"


def current(page):
    """The page as it should be."""
    text = MARKED.sub(_filled, page.read_text("utf-8"))
    return text if page == NOT_FOLLOWED else followed(page, text)
