"""The tables of formats, protocols, tasks, findings and limits."""

import rrcdata
from rrcdata.core import codes, limits
from rrcdata.core.options import describe, spell
from rrcdata.core.profile import Profile
from rrcdata.formats.registry import BUILT_IN, GROUPS
from rrcdata.pipeline.dataset import unwrap
from rrcdata.scoring.registry import PROTOCOLS
from rrcdata.submissions.registry import TASKS

from .markdown import table

SHAPES = {"polygon": "any", "quad": "4 points", "rotated": "rotated box", "rectangle": "box", "none": ""}
# The fields of `Holds` that may say "no", each with its name in the table.
EXTRAS = {
    "text": "text",
    "ignore": "do-not-care",
    "confidence": "confidence",
    "script": "script",
    "size": "size",
    "pictures": "pictures",
}


def full_profiles():
    """Scenes and crops, as truth and as results, with all that a region can have."""
    region = rrcdata.Region([(0, 0)] * 5, "a", confidence=1, script="Latin")
    return [
        Profile.of(unwrap(rrcdata.Dataset([rrcdata.Sample("gt_1_1", [region], kind=kind)], role=role)))
        for kind in ("scene", "word")
        for role in ("truth", "results")
    ]


def capacity_cells(format, profiles):
    """The kinds, the outline and the rest that a format holds when it is offered everything."""
    if not format.write:
        return "", "", "It is read-only."
    capacities = [format.capacity(profile, format.options()) for profile in profiles]
    kinds = dict.fromkeys(kind for holds in capacities for kind in holds.kinds)
    shape = capacities[0].shape
    outline = "14 points" if format.name == "ctw1500" else SHAPES.get(shape, shape)
    extras = [name for field, name in EXTRAS.items() if any(getattr(holds, field) != "no" for holds in capacities)]
    extras += [field for field in ("levels", "split") if any(getattr(holds, field) for holds in capacities)]
    return ", ".join(kinds), outline, ", ".join(extras)


def formats():
    profiles = full_profiles()
    blocks = []
    for group, names in GROUPS.items():
        rows = []
        for name in names:
            format = BUILT_IN[name]
            rows.append((f"[`{name}`](../which-format.md#{name})", format.summary, *capacity_cells(format, profiles)))
        blocks += [f"## {group}", table(["Name", "What it is", "Kinds", "Outline", "Also holds"], rows)]
    return "\n\n".join(blocks)


def protocols():
    return table(["Name", "What it is"], [(f"`{name}`", protocol.summary) for name, protocol in PROTOCOLS.items()])


def tasks():
    rows = [(f"`{name}`", task.summary, f"`{task.example}`") for name, task in TASKS.items()]
    return table(["Task", "The file to upload", "An example of its content"], rows)


def checked(heading, entries):
    """Those that were checked in the same way share a row."""
    names_by_evidence = {}
    for name, entry in entries.items():
        names_by_evidence.setdefault(entry.verified, []).append(f"`{name}`")
    rows = [(", ".join(names), evidence) for evidence, names in names_by_evidence.items()]
    return table([heading, "What it was checked against"], rows)


def options(entries):
    """An option that several formats or protocols have in the same form gets one row."""
    owners = {}
    for entry in entries.values():
        for option in describe(entry.options):
            owners.setdefault(option_cells(option), []).append(f"`{entry.name}`")
    rows = []
    for (option, *details), names in owners.items():
        whose = "all" if len(names) == len(entries) else " ".join(names)
        rows.append((option, whose, *details))
    return table(["Option", "Of", "Default", "Choices", "Meaning"], rows)


def option_cells(option):
    default = "" if option["default"] is None else f"`{spell(option['default'])}`"
    choices = " ".join(f"`{choice}`" for choice in option["choices"])
    return f"`{option['name']}`", default, choices, option["description"]


def example():
    """One line of words, found with a merge, a split and a misreading, under several protocols."""

    def line(*words):
        regions = [rrcdata.Region.from_box(left, 0, right, 30, text) for left, right, text in words]
        return rrcdata.Dataset([rrcdata.Sample("1", regions)])

    truth = line((0, 80, "OPEN"), (100, 180, "LATE"), (220, 380, "BAKERY"), (420, 500, "EXIT"), (540, 620, "###"))
    found = line((0, 180, "OPEN LATE"), (220, 295, "BAK"), (305, 380, "ERY"), (420, 500, "EX1T"), (540, 620, "ab"))
    names = ["iou", "e2e", "ic13", "deteval", "totaltext", "tedeval", "cleval"]
    scores = rrcdata.evaluate(truth, found, protocol=names).results
    rows = []
    for name, score in zip(names, scores, strict=True):
        figures = [f"{score.metrics[metric]:.2f}" for metric in ("recall", "precision", "hmean")]
        rows.append((f"`{name}`", *figures))
    return table(["Protocol", "Recall", "Precision", "H-mean"], rows)


def findings():
    blocks = []
    for group, members in codes.GROUPS.items():
        rows = [(f"`{name}`", code.severity, code.cause, code.cure) for name, code in members.items()]
        blocks += [f"## {group}", table(["Code", "Severity", "Cause", "Cure"], rows)]
    return "\n\n".join(blocks)


def limit_table():
    rows = [
        ("Entries in a zip", f"{limits.ENTRIES:,}"),
        ("One label file, or one file unpacked from a zip", f"{limits.FILE_BYTES // limits.MIB:,} MiB"),
        ("All the label files of a zip, unpacked", f"{limits.UNPACKED_BYTES // limits.MIB:,} MiB"),
        (f"Their unpacked over their packed size, past {limits.PACKING_GRACE // limits.MIB} MiB", limits.PACKING_RATIO),
        ("Characters in a line", f"{limits.LINE_LENGTH:,}"),
        ("Characters in a text", f"{limits.TEXT_LENGTH:,}"),
        ("Levels of JSON kept in `extra`", limits.NESTING),
        ("Points in a region", f"{limits.POINTS:,}"),
        ("A coordinate, in either direction", f"{limits.COORDINATE:g}"),
        ("Pixels in a picture", f"{limits.PIXELS:,}"),
    ]
    return table(["What", "Limit"], rows)


SECTIONS = {
    "formats": formats,
    "format-options": lambda: options(BUILT_IN),
    "formats-checked": lambda: checked("Format", BUILT_IN),
    "protocols": protocols,
    "protocols-checked": lambda: checked("Protocol", PROTOCOLS),
    "protocol-options": lambda: options(PROTOCOLS),
    "example": example,
    "tasks": tasks,
    "tasks-checked": lambda: checked("Task", TASKS),
    "findings": findings,
    "limits": limit_table,
}
