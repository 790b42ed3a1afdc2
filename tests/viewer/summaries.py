"""What a single file holds, read without a browser."""

import json
import re
import tempfile
from pathlib import Path

import rrcdata


def data_in(path):
    """All that the file's page is given."""
    (embedded,) = re.findall(r'<script type="application/json" id="data">(.*?)</script>', Path(path).read_text("utf-8"))
    return json.loads(embedded)


def _reported(command, *sources, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        command(*sources, report=path, **options)
        return data_in(path)


def report_of(truth, found, protocol, **options):
    return _reported(rrcdata.evaluate, truth, found, protocol=protocol, **options)


def summary_of(truth, found, protocol, **options):
    """The sections of a score, with its curve if it has one."""
    return report_of(truth, found, protocol, **options)["summary"]


def pictures_of(truth, found, protocol):
    """Each picture's id, errors, score and causes, the worst first."""
    table = report_of(truth, found, protocol)["pictures"]
    columns = table["columns"]
    numbers = table["numbers"]
    counts = {key.removeprefix("count-"): values for key, values in numbers.items() if key.startswith("count-")}
    return [
        {
            "id": columns["id"][i],
            "errors": columns["errors"][i],
            "score": numbers["score"][i],
            "causes": [cause for cause, values in counts.items() if values[i]],
        }
        for i in sorted(range(table["length"]), key=numbers["rank"].__getitem__)
    ]


def words_in(data, *names):
    """These values of each region, with its cause by its key."""
    columns = data["words"]["columns"]
    causes = [data["legend"]["causes"][position]["key"] for position in columns["cause"]]
    return list(zip(*(causes if name == "cause" else columns[name] for name in names), strict=True))


def statistics_of(dataset):
    return _reported(rrcdata.info, dataset)["summary"]


def titled(sections, start):
    """The first section whose title starts so, or None."""
    return next((section for section in sections if section["title"].startswith(start)), None)
