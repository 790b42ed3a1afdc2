"""Writing HierText, where every word lies in a line, and every line in a paragraph."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO, cast

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.findings import Log
from rrcdata.core.headers import FileHeaders, without_header
from rrcdata.core.hierarchy import Hierarchy, placed_by_contents
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import FormatOptions, Holds, each_batch
from rrcdata.formats.parsing.json_files import known, write_joined
from rrcdata.formats.pieces import pieces

NAME = "hiertext"
Node = dict[str, Any]  # a paragraph, a line or a word, as it stands in the file
_USUAL_STYLE = {"handwritten": False, "vertical": False}


def holds(profile: Profile, options: FormatOptions) -> Holds:
    """Only the sizes tell truth from results."""
    if profile.role == "results":
        return replace(_HOLDS, size="no", fit=each_batch(_fit_results))
    return replace(_HOLDS, size="required", fit=each_batch(_fit_truth))


def _fit_truth(labels: Labels, log: Log) -> Labels:
    labels = _fit_tree(labels, log)
    bare = placed_by_contents(labels)
    if not bare.any():
        return labels
    from rrcdata.geometry.enclosing import with_enclosing_outlines  # on use, since it loads Shapely

    cause = "the format needs an outline, so one was drawn round its words"
    labels.flag_regions(log, "filled-in", bare, cause=cause, cure="")
    shapes = with_enclosing_outlines(labels, bare).regions.shapes
    return labels.with_regions(shapes=shapes.moved(np.rint(shapes.xy)))


def _fit_results(labels: Labels, log: Log) -> Labels:
    labels = _fit_tree(labels, log)
    tree = Hierarchy(labels)
    empty = ~tree.words & ~tree.holding(tree.words | tree.lines)
    cause = "the evaluator needs a word in every line and paragraph, so it got one of the same shape"
    labels.flag_regions(log, "filled-in", empty, cause=cause, cure="")
    return labels


def _fit_tree(labels: Labels, log: Log) -> Labels:
    placed = (labels.regions.shapes.counts > 0) | placed_by_contents(labels)
    labels.flag_regions(log, "lost-regions", ~placed, cause="without points, so left out")
    labels = labels.keep_regions(placed)

    tree = Hierarchy(labels)
    regions = labels.regions
    labels.flag_regions(log, "lost-parent", regions.parent.present & (tree.parent < 0))
    labels.flag_regions(
        log, "lost-text", tree.paragraphs & regions.text.present, cause="a paragraph's text was dropped"
    )
    alone = (tree.words & (tree.line < 0)) | (tree.lines & (tree.paragraph < 0))
    cause = "the format needs a line round each word and a paragraph round each line, so it got its own"
    labels.flag_regions(log, "filled-in", alone, cause=cause, cure="", severity="info")
    return labels


def write(batches: Spool, out: Output, options: FormatOptions) -> None:
    header = FileHeaders(NAME, batches).joined(out.log)
    with _opened(out) as file:
        file.write(msgspec.json.encode(header | {"annotations": []}).removesuffix(b"[]}"))
        write_joined(file, map(_pictures, pieces(batches)))
        file.write(b"}\n")


@contextmanager
def _opened(out: Output) -> Iterator[BinaryIO]:
    with out.open(out.main) as file:
        if not out.main.lower().endswith(".gz"):
            yield file
            return
        # Without a name and a time, the same labels give the same bytes.
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
            yield cast(BinaryIO, packed)


def _pictures(labels: Labels) -> list[Node]:
    pictures = labels.pictures
    rows = zip(pictures.id, pictures.width, pictures.height, pictures.extra, _paragraphs(labels), strict=True)
    return [
        known(image_id=name, image_width=width, image_height=height) | without_header(NAME, kept) | {"paragraphs": own}
        for name, width, height, kept, own in rows
    ]


def _paragraphs(labels: Labels) -> list[list[Node]]:
    """For each picture, its paragraphs with all that they hold."""
    tree = Hierarchy(labels)
    is_truth = labels.role == "truth"
    nodes = _nodes(labels, is_truth=is_truth)
    by_picture: list[list[Node]] = [[] for _ in range(len(labels.pictures))]
    links = (labels.regions.level, labels.owner.tolist(), tree.line.tolist(), tree.paragraph.tolist())
    for node, level, picture, line, paragraph in zip(nodes, *links, strict=True):
        if line >= 0:
            nodes[line]["words"].append(node)
            continue
        if level == "word":
            node = _line_round(node, is_truth=is_truth)
        if paragraph >= 0:
            nodes[paragraph]["lines"].append(node)
        else:
            by_picture[picture].append(node if level == "paragraph" else _paragraph_round(node, is_truth=is_truth))
    if not is_truth:
        for i in np.flatnonzero(~tree.words).tolist():
            _give_a_word(nodes[i])
    return by_picture


def _nodes(labels: Labels, *, is_truth: bool) -> list[Node]:
    """One for each region, with no children yet. Truth states every flag, and results only those that are set."""
    regions = labels.regions
    fields = {kept: extra.unpack(NAME, kept) for kept in regions.extra.distinct()}
    rows = zip(regions.level, regions.shapes.pairs(), regions.text, regions.ignore.tolist(), regions.extra, strict=True)
    nodes = []
    for level, points, text, ignore, kept in rows:
        node: Node = {"vertices": points} if points else {}
        if level != "paragraph":
            node["text"] = text or ""
        if is_truth or ignore:
            node["legible"] = not ignore
        if is_truth and level != "paragraph":
            node |= _USUAL_STYLE
        node |= fields[kept]
        if level != "word":
            node["lines" if level == "paragraph" else "words"] = []
        nodes.append(node)
    return nodes


def _line_round(word: Node, *, is_truth: bool) -> Node:
    shared = ("vertices", "text", "legible", *_USUAL_STYLE) if is_truth else ("text",)
    return {key: word[key] for key in shared} | {"words": [word]}


def _paragraph_round(line: Node, *, is_truth: bool) -> Node:
    shared = ("vertices", "legible") if is_truth else ()
    return {key: line[key] for key in shared} | {"lines": [line]}


def _give_a_word(node: Node) -> None:
    """Put a word of the same outline into a line or a paragraph that holds nothing."""
    word = {"vertices": node.get("vertices"), "text": node.get("text", "")}
    if node.get("words") == []:
        node["words"].append(word)
    elif node.get("lines") == []:
        node["lines"].append(_line_round(word, is_truth=False))


_HOLDS = Holds(
    shape="polygon",
    integers=True,  # the evaluator cannot draw the masks of lines and paragraphs from decimals
    marks=(),
    ignore="flag",
    levels=("paragraph", "line", "word"),
    usual_level="word",
    parent=True,
    file_name="stem",
    ids=True,
    unplaced=True,
    extra=(NAME,),
)
