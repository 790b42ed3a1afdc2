"""A comparison as a file: CSV for programs, and Markdown or LaTeX for a paper."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rrcdata.core.findings import excerpt, misuse, plural
from rrcdata.core.markup import latex_text, markdown_text
from rrcdata.core.options import spell
from rrcdata.core.spreadsheets import csv_text
from rrcdata.files.source import StrPath
from rrcdata.scoring.comparison import Comparison, ComparisonRow, columns_of, scope_of, signatures

_METRIC_TITLES = {
    "one_minus_ned": "1-NED",
    "accuracy": "Accuracy",
    "ap": "AP",
    "mota": "MOTA",
    "cer": "CER",
    "wer": "WER",
    "average_edit_distance": "AED",
}
_NO_PERCENTAGES = {"average_edit_distance": "AED is the average edit distance, in characters per picture."}
# What papers print beside the metric that ranks.
_COMPANIONS = {
    "ap": {"Precision": "precision", "Recall": "recall", "H-mean": "hmean"},
    "accuracy": {"1-NED": "one_minus_ned"},
    "mota": {"MOTP": "motp", "IDF1": "idf1", "ATA": "ata"},
}


class _Cell(NamedTuple):
    figure: str = "-"
    interval: str = ""
    bold: bool = False


class _Group(NamedTuple):
    """The columns of one protocol, each with its heading and its cells by method."""

    title: str
    columns: list[tuple[str, dict[str, _Cell]]]


def table_writer(path: StrPath) -> Callable[[Comparison], str]:
    writers = {".csv": _as_csv, ".md": _as_markdown, ".tex": _as_latex}
    suffix = Path(path).suffix.lower()
    if suffix not in writers:
        cause = f"the name {excerpt(os.fspath(path))} does not say what kind of table to write"
        raise misuse(cause, "End it in .csv, .md or .tex.")
    return writers[suffix]


def _as_csv(result: Comparison) -> str:
    """A line for each row, with every figure at full precision."""
    lines = []
    for row in result.rows:
        low, high = row.interval or (None, None)
        names = {"method": row.method, "protocol": row.protocol, "lexicon": row.lexicon, "metric": row.metric}
        figures = {"score": row.score, "interval_low": low, "interval_high": high, "rank": row.rank}
        verdict = {
            "among_best": spell(row.among_best),
            "p_value": row.p_value,
            "lower_is_better": spell(row.lower_is_better),
        }
        lines.append(names | figures | verdict | {"signature": row.signature} | row.metrics)
    return csv_text(list(dict.fromkeys(name for line in lines for name in line)), lines)


def _as_markdown(result: Comparison) -> str:
    def shown(cell: _Cell) -> str:
        figure = f"**{cell.figure}**" if cell.bold else cell.figure
        return f"{figure} {cell.interval}".strip()

    groups = _groups(result)
    headings = [_titled(group.title, heading) for group in groups for heading, _ in group.columns]
    table = [["Method", *map(markdown_text, headings)], [":--", *["--:"] * len(headings)]]
    table += [[markdown_text(method), *map(shown, _cells(groups, method))] for method in _methods(result)]
    lines = [f"| {' | '.join(cells)} |" for cells in table]
    notes = [f"- {line}" for line in _signatures(result, markdown_text)]
    return "\n".join([*lines, "", " ".join(_legend(result)), "", *notes, ""])


def _as_latex(result: Comparison) -> str:
    """A tabular that needs no package. The words for a caption are in comments."""

    def shown(cell: _Cell) -> str:
        figure = rf"\textbf{{{cell.figure}}}" if cell.bold else cell.figure
        return rf"{figure} {{\scriptsize {cell.interval}}}" if cell.interval else figure

    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    groups = _groups(result)
    titles = [rf"\multicolumn{{{len(group.columns)}}}{{c}}{{{latex_text(group.title)}}}" for group in groups]
    headings = [latex_text(heading) for group in groups for heading, _ in group.columns]
    lines = [
        *(f"% {latex_text(sentence)}" for sentence in _legend(result)),
        *(f"% {signature}" for signature in _signatures(result, latex_text)),
        rf"\begin{{tabular}}{{l{'c' * len(headings)}}}",
        r"\hline",
        line(["", *titles]),
        line(["Method", *headings]),
        r"\hline",
        *(line([latex_text(method), *map(shown, _cells(groups, method))]) for method in _methods(result)),
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _titled(protocol: str, heading: str) -> str:
    return heading if heading.lower() == protocol else f"{protocol} {heading}"


def _methods(result: Comparison) -> list[str]:
    return list(dict.fromkeys(row.method for row in result.rows))


def _cells(groups: list[_Group], method: str) -> list[_Cell]:
    return [cells.get(method, _Cell()) for group in groups for _, cells in group.columns]


def _groups(result: Comparison) -> list[_Group]:
    """A protocol has a column for each lexicon or, if it took none, further figures beside its score."""
    by_protocol: dict[str, list[list[ComparisonRow]]] = {}
    for rows in columns_of(result):
        by_protocol.setdefault(rows[0].protocol, []).append(rows)
    groups = []
    for protocol, columns in by_protocol.items():
        first = columns[0][0]
        metric = "H-mean" if first.metric.endswith("hmean") else _METRIC_TITLES.get(first.metric, first.metric)
        if len(columns) == 1 and first.lexicon is None:
            groups.append(_Group(protocol, [*_companions(columns[0]), (metric, _scores(columns[0]))]))
        else:
            by_lexicon = [(rows[0].lexicon or "None", _scores(rows)) for rows in columns]
            groups.append(_Group(_titled(protocol, metric), by_lexicon))
    return groups


def _scores(rows: list[ComparisonRow]) -> dict[str, _Cell]:
    """Bold would say nothing of a method that has no rival, or where the pictures are too few to judge."""
    cells = {}
    for row in rows:
        figure = "{:.2f}".format if row.metric in _NO_PERCENTAGES else _percent
        interval = "[{}, {}]".format(*map(figure, row.interval)) if row.interval else ""
        bold = row.among_best and len(rows) > 1 and bool(interval)
        cells[row.method] = _Cell(figure(row.score), interval, bold)
    return cells


def _companions(rows: list[ComparisonRow]) -> list[tuple[str, dict[str, _Cell]]]:
    ranking = rows[0].metric
    names = {heading: name for heading, name in _COMPANIONS.get(ranking, {}).items() if name in rows[0].metrics}
    if ranking.endswith("hmean"):
        names = {heading: ranking.replace("hmean", heading.lower()) for heading in ("Precision", "Recall")}
    return [
        (heading, {row.method: _Cell(_percent(row.metrics[name])) for row in rows}) for heading, name in names.items()
    ]


def _percent(value: float) -> str:
    return f"{100 * value:.1f}"


def _what_the_figures_are(result: Comparison) -> list[str]:
    rows = result.rows
    scope = plural(result.images, result.unit)
    in_percent = any(row.metric not in _NO_PERCENTAGES for row in rows)
    sentences = [f"Scores are percentages, on {scope}." if in_percent else f"Scores are on {scope}."]
    for row in rows:
        if own_scope := scope_of(row, result):
            sentences.append(f"Those under {row.protocol} are on {own_scope}.")
    sentences += [_NO_PERCENTAGES[row.metric] for row in rows if row.metric in _NO_PERCENTAGES]
    sentences += [f"Under {row.protocol}, lower is better." for row in rows if row.lower_is_better]
    return list(dict.fromkeys(sentences))


def _legend(result: Comparison) -> list[str]:
    sentences = _what_the_figures_are(result)
    if result.release:
        sentences.append(f"The truth is {result.release}.")
    if not any(row.interval for row in result.rows):
        return [*sentences, f"The {result.unit}s are too few for intervals, or to tell methods apart."]
    sentences.append(f"Brackets hold 95% intervals from {result.resamples} resamples, with the seed {result.seed}.")
    if any(len(rows) > 1 for rows in columns_of(result)):
        sentences.append("Bold marks the best of a column, and what is not significantly behind it at the 5% level.")
    return sentences


def _signatures(result: Comparison, text: Callable[[str], str]) -> list[str]:
    """Each once, with the names of the lexicon and methods that it belongs to. `text` keeps those names text."""
    lines = []
    for rows in columns_of(result):
        for signature, methods in signatures(rows).items():
            names = ", ".join(filter(None, [rows[0].lexicon, *methods]))
            lines.append(f"{signature} ({text(names)})" if names else signature)
    return list(dict.fromkeys(lines))
