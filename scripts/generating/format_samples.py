"""Three lines of each format, taken from its fixture."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import lmdb
import pyarrow.parquet as pq
from scipy.io import loadmat

from rrcdata.formats.registry import BUILT_IN, GROUPS

from .format_fixtures import PICTURES, lay_out
from .markdown import code_block

WIDTH = 110
CUT = " ..."
FIRST_WORD = re.compile(r"OPEN(?!\\n)")  # by itself, and not as the start of a page's whole text
RULES = {
    "Core formats": (
        "[The formats of benchmarks](rules/benchmark-formats.md) has the exact rules for these, and "
        "[The table](reference/table.md) describes `parquet`."
    ),
    "Everyday files": (
        "[Everyday files](rules/everyday-files.md) has the exact rules for these. Those for `voc` and `via` are with "
        "[the labelling programs](rules/trainer-formats.md)."
    ),
    "Benchmarks": "[The formats of benchmarks](rules/benchmark-formats.md) has the exact rules for these.",
    "Trainers and labelling programs": (
        "[The formats of trainers](rules/trainer-formats.md) has the exact rules for these. Those for `word-list` are "
        "with [the everyday files](rules/everyday-files.md)."
    ),
    "Results of engines": "[The formats of OCR engines](rules/engine-formats.md) has the exact rules for these.",
}


def entries():
    parts = []
    with TemporaryDirectory() as parent:
        for group, names in GROUPS.items():
            parts += [f"## {group}", RULES[group]]
            parts += [entry(name, lay_out(name, Path(parent))) for name in names]
    return "\n\n".join(parts)


def entry(name, folder):
    introduction, lines = sample(name, folder)
    block = code_block("text", "\n".join(map(shortened, lines)))
    return f"### `{name}`\n\n{BUILT_IN[name].summary}. {introduction}\n\n{block}"


def sample(name, folder):
    """A sentence that names the file, and the lines to show."""
    labels = sorted(path for path in folder.rglob("*") if path.name.endswith(BUILT_IN[name].suffixes))
    if not labels:
        return "The folder holds:", PICTURES[name]
    if name == "sidecar":
        return "The folder holds:", [describe_sidecar(path) for path in labels]
    (path,) = labels
    file = f"`{path.relative_to(folder).as_posix()}`"
    if path.suffix in DESCRIBERS:
        return f"The binary file {file} holds:", DESCRIBERS[path.suffix](path)
    return f"This is {file}:", excerpt(path.read_text("utf-8"))


def excerpt(text):
    """The first three lines. If the first word comes later, the first line and the two that end with that word."""
    lines = [line for line in text.splitlines() if not line.startswith("<?xml")]
    word_line = next((number for number, line in enumerate(lines) if FIRST_WORD.search(line)), 0)
    last = max(word_line, 2)
    shown = [0, last - 1, last]
    marked = []
    for number in shown:
        is_cut = number + 1 not in shown and number + 1 < len(lines)  # the next line is left out
        marked.append(lines[number] + CUT if is_cut else lines[number])
    return marked


def shortened(line):
    if len(line.removesuffix(CUT)) <= WIDTH:
        return line
    return line[: WIDTH - len(CUT)].rpartition(" ")[0] + CUT


def describe_sidecar(path):
    picture = path.name.replace(".gt.txt", ".png")
    return f"{picture}  {path.name}  (with the text {path.read_text('utf-8').strip()})"


def describe_parquet(path):
    table = pq.read_table(path)
    region = table["regions"][0].as_py()[0]
    points = ", ".join("({x:g}, {y:g})".format(**point) for point in region["points"])
    return [
        f"a row for each picture, with the columns {', '.join(table.column_names)}",
        f"in the column regions, a list with the fields {', '.join(region)}",
        f"as the first region, the text {region['text']}, with the points {points}",
    ]


def describe_lmdb(path):
    with lmdb.open(str(path.parent), readonly=True, lock=False) as database, database.begin() as entries:
        values = {key.decode(): value for key, value in entries.cursor()}
    firsts = [key for key in values if key.endswith("1") or key == "num-samples"]
    return [f"{key:<17}{'(the bytes of a picture)' if 'image' in key else values[key].decode()}" for key in firsts]


def describe_mat(path):
    """The first three variables, or the fields of the only one, with their values for the first picture."""
    variables = {name: value for name, value in loadmat(path).items() if not name.startswith("__")}
    firsts = {}
    for name, value in variables.items():
        if value.dtype.names:
            firsts |= {f"{name}(1).{field}": value[0, 0][field] for field in value.dtype.names}
        else:
            firsts[f"{name}{{1}}"] = value[0, 0]
    return [f"{name} = {describe_array(value)}" for name, value in firsts.items()][:3]


def describe_array(array):
    if array.dtype.kind == "U":
        return ", ".join(f"'{row.strip()}'" for row in array)
    return f"{' x '.join(map(str, array.shape))} numbers"


DESCRIBERS = {".parquet": describe_parquet, ".mdb": describe_lmdb, ".mat": describe_mat}
SECTIONS = {"format-samples": entries}
