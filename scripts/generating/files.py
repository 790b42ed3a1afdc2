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
MARKED = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
# Its examples stand each by itself, and are run by the tests of the command line.
NOT_FOLLOWED = ROOT / "docs/reference/commands.md"


def schema_files():
    """The content of each, by its path."""
    return {
        ROOT / f"schemas/{name}.json": json.dumps(schema, indent=1, sort_keys=True) + "\n" for name, schema in schemas()
    }


def current(page):
    """The page as it should be."""
    text = MARKED.sub(lambda match: f"{match[1]}\n{SECTIONS[match[2]]()}\n\n{match[3]}", page.read_text("utf-8"))
    return text if page == NOT_FOLLOWED else followed(page, text)
