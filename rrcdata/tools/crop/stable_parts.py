"""Dividing scenes as `split --stable` does, and holding that against the crops that are being replaced."""

from dataclasses import replace
from pathlib import Path

from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.splits import purpose
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.tools.crop.parts import PARTS, purposes_of, refuse_empty_parts
from rrcdata.tools.split.dealing import Recipe
from rrcdata.tools.split.moves import flag_moves
from rrcdata.tools.split.part_lists import EarlierSplit, earlier_split, manifest_of_ids
from rrcdata.tools.split.stable import stable_members

# Like the manifest of a split. The crops' own has that name, and no reader takes a hidden file for labels.
_RECORD = ".stable-parts.json"
_SPLIT_FIRST = "Divide the scenes with `rrcdata split --stable`, which has options for this, and crop each part."
_KEEP_IDS = (
    "Keep the ids as they were: `merge --prefix --name` fixes the sources' names. "
    "To start afresh, write to a new folder."
)
_OTHER_SHARES = "Add the labels of other pictures, or choose other shares or another seed."


def stable_parts_of(labels: Labels, usable: Mask, recipe: Recipe, destination: StrPath | None, log: Log) -> Texts:
    """One of `PARTS` for each `usable` picture. Refuses to release one that the destination has held out."""
    notes = Log()
    members = stable_members(labels, recipe, notes, readable=False)
    for finding in notes.findings:  # their cures name options that only `split` has
        log.extend([replace(finding, cure=_SPLIT_FIRST if finding.severity == "error" else "")])
    members = {purpose(name) or name: index for name, index in members.items()}
    flag_moves(labels, members, recipe, _recorded(destination), log, _KEEP_IDS)
    log.check()
    splits = purposes_of(members, len(usable)).replaced(~usable, None)
    refuse_empty_parts(splits.distinct(), log, _OTHER_SHARES)
    return splits


def _recorded(destination: StrPath | None) -> EarlierSplit:
    """Only `record_parts` writes this file, so one that says nothing is damaged."""
    earlier = earlier_split(destination, _RECORD)
    if destination is not None and Path(destination, _RECORD).is_file() and not (earlier.parts and earlier.options):
        cause = "the record of the earlier parts is damaged, so held-out pictures could go into training unnoticed"
        cure = "Restore it, or write to a new folder."
        raise refusal("bad-file", Place(str(Path(destination, _RECORD))), cause=cause, cure=cure)
    return earlier


def record_parts(out: Output, divided: Spool, recipe: Recipe | None) -> None:
    """Notes each picture's part in a folder, for the next run. Without a stable recipe, an old record is removed."""
    if out.single_file or out.stage.root is None:
        return
    if recipe is None:
        if (out.home / _RECORD).is_file():
            out.stage.remove_with_commit([_RECORD])
        return
    ids: dict[str, list[str]] = {part: [] for part in PARTS}
    for batch in divided:
        for part in PARTS:
            ids[part] += batch.pictures.id[batch.pictures.split == part]
    out.write(_RECORD, manifest_of_ids(ids, recipe))
