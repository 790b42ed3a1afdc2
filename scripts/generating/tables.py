"""The tables of formats, protocols, tasks, findings and limits."""

from typing import Any

import rrcdata
from rrcdata.core import codes, limits
from rrcdata.core.options import describe, spell
from rrcdata.core.profile import Profile
from rrcdata.formats.registry import BUILT_IN, GROUPS
from rrcdata.pipeline.dataset import unwrap
from rrcdata.scoring.registry import PROTOCOLS
from rrcdata.submissions.registry import TASKS

from .markdown import table


def capacities():
    """What each format holds when it is offered everything."""
    region = rrcdata.Region([(0, 0)] * 5, "a", confidence=1, script="Latin")
    offers = [
        unwrap(rrcdata.Dataset([rrcdata.Sample("gt_1_1", [region], kind=kind)], role=role))
        for kind in ("scene", "word")
        for role in ("truth", "results")
    ]
    shapes = {"polygon": "any", "quad": "4 points", "rotated": "rotated box", "rectangle": "box", "none": ""}
    for format in BUILT_IN.values():
        holds = [format.capacity(Profile.of(labels), format.options()) for labels in offers]
        also = {name: name for name in ("text", "ignore", "confidence", "script", "size", "pictures")}
        also["ignore"] = "do-not-care"
        more = [name for field, name in also.items() if any(getattr(each, field) != "no" for each in holds)]
        more += [name for name in ("levels", "split") if any(getattr(each, name) for each in holds)]
        kinds = dict.fromkeys(kind for each in holds for kind in each.kinds)
        shape = "14 points" if format.name == "ctw1500" else shapes.get(holds[0].shape, holds[0].shape)
        yield format.name, (", ".join(kinds), shape, ", ".join(more)) if format.write else ("", "", "It is read-only.")


def formats():
    held = dict(capacities())
    rows = {name: (f"[`{name}`](../which-format.md#{name})", f.summary, *held[name]) for name, f in BUILT_IN.items()}
    header = ["Name", "What it is", "Kinds", "Outline", "Also holds"]
    return "\n\n".join(
        f"## {group}\n\n" + table(header, [rows[name] for name in names]) for group, names in GROUPS.items()
    )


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
    owners: dict[tuple[Any, ...], list[str]] = {}
    for entry in entries.values():
        for o in describe(entry.options):
            default = "" if o["default"] is None else f"`{spell(o['default'])}`"
            key = f"`{o['name']}`", default, " ".join(f"`{choice}`" for choice in o["choices"]), o["description"]
            owners.setdefault(key, []).append(f"`{entry.name}`")
    rows = [
        (key[0], "all" if len(names) == len(entries) else " ".join(names), *key[1:]) for key, names in owners.items()
    ]
    return table(["Option", "Of", "Default", "Choices", "Meaning"], rows)


def example():
    def row(*boxes):
        regions = [rrcdata.Region([(a, 0), (b, 0), (b, 30), (a, 30)], text) for a, b, text in boxes]
        return rrcdata.Dataset([rrcdata.Sample("1", regions)])

    truth = row((0, 80, "OPEN"), (100, 180, "LATE"), (220, 380, "BAKERY"), (420, 500, "EXIT"), (540, 620, "###"))
    found = row((0, 180, "OPEN LATE"), (220, 295, "BAK"), (305, 380, "ERY"), (420, 500, "EX1T"), (540, 620, "ab"))
    names = ["iou", "e2e", "ic13", "deteval", "totaltext", "tedeval", "cleval"]
    scores = rrcdata.evaluate(truth, found, protocol=names).results
    rows = [
        (f"`{name}`", *(f"{s.metrics[key]:.2f}" for key in ("recall", "precision", "hmean")))
        for name, s in zip(names, scores, strict=True)
    ]
    return table(["Protocol", "Recall", "Precision", "H-mean"], rows)


def findings():
    return "\n\n".join(
        f"## {group}\n\n"
        + table(
            ["Code", "Severity", "Cause", "Cure"],
            [(f"`{name}`", c.severity, c.cause, c.cure) for name, c in members.items()],
        )
        for group, members in codes.GROUPS.items()
    )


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
