"""Every generated file. In the manual, only what stands between two marks is generated."""

import json
import re
from pathlib import Path

from . import python_api, tables
from .schemas import schemas

ROOT = Path(__file__).resolve().parents[2]
SECTIONS = tables.SECTIONS | python_api.SECTIONS


def generated():
    """Each generated file's path and whole content."""
    for name, schema in schemas():
        yield ROOT / f"schemas/{name}.json", json.dumps(schema, indent=1, sort_keys=True) + "\n"
    marked = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
    for path in sorted(ROOT.glob("docs/**/*.md")):
        yield path, marked.sub(lambda match: f"{match[1]}{SECTIONS[match[2]]()}\n{match[3]}", path.read_text("utf-8"))
