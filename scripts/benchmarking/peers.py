"""The jobs that are timed beside another program. Each prints its rows of one table."""

import json

from benchmarking.bench import HERE, agree, row

COLUMNS = ("Job", "Beside", "Its time and memory", "rrcdata's", "Ratio", "Target")
# pyxllib carries a copy of the portal's script. Its packages import half the world, so they are stubbed.
PORTAL = """
import json, site, sys, types
for name in ("pyxlpr", "pyxlpr.data", "pyxlpr.data.icdar"):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [site.getsitepackages()[0] + "/" + name.replace(".", "/")]
from pyxlpr.data.icdar import iou
options = iou.default_evaluation_params() | {"LTRB": False}
iou.validate_data(*sys.argv[1:], options)
print(json.dumps(iou.evaluate_method(*sys.argv[1:], options)["method"]))
"""
DUCKDB = """
import duckdb, sys
options = "delim='\t', header=false, quote='', columns={'file_name': 'VARCHAR', 'text': 'VARCHAR'}"
duckdb.sql(f"COPY (FROM read_csv('{sys.argv[1]}', {options})) TO 'words.parquet'")
"""
JSON_LOAD = "import json, sys; print(sum(map(len, json.load(open(sys.argv[1], encoding='utf-8')).values())))"
LOADMAT = "import scipy.io, sys; scipy.io.loadmat(sys.argv[1])"


def faster(job, peer, theirs, ours, target=""):
    row(job, peer, theirs, ours, f"{theirs.seconds / ours.seconds:.1f} times faster", target)


def as_long(job, peer, theirs, ours, target):
    row(job, peer, theirs, ours, f"{ours.seconds / theirs.seconds:.2f} times its time", target)


def word_list(bench):
    short, long = (bench.data("lists", lines) / "words.txt" for lines in (900_000, 9_000_000))
    theirs, ours, ours_short = bench.measure(
        [bench.python, "-c", DUCKDB, long],
        [bench.rrcdata, "convert", long, "words.parquet"],
        [bench.rrcdata, "convert", short, "words.parquet"],
    )
    agree("word list", bench.digest("word_list", "1/words.parquet"), bench.digest("word_list", "0/words.parquet"))
    as_long("9 million word-list lines to Parquet", "DuckDB", theirs, ours, "at most 5, under 800 MB")
    growth = f"{ours.megabytes / ours_short.megabytes:.1f} times its memory"
    row("The same", "itself on 900,000 lines", ours_short, ours, growth, "at most 2.5")


def lmdb(bench):
    source = bench.data("lmdb", 200_000) / "words"
    peer = [bench.python, HERE / "lmdb_peer.py", source, "to"]
    theirs, ours, _ = bench.measure(peer, [bench.rrcdata, "filter", source, "to", "--min-length", 3], [*peer, 3])
    agree("LMDB", bench.digest("database", "1/to"), bench.digest("database", "2/to"))
    as_long("`filter` of a 200,000-crop LMDB into an LMDB", "a plain cursor copy", theirs, ours, "at most 3")


def synthtext(bench):
    source = bench.data("synthtext", 858_750) / "gt.mat"
    theirs, ours = bench.measure(
        [bench.python, "-c", LOADMAT, source], [bench.rrcdata, "convert", source, "gt.parquet"]
    )
    agree("SynthText", bench.digest("scenes", "1/gt.parquet"), bench.digest("mat_scenes", source))
    target = "at most 2, its memory plus 1 GB"
    as_long("SynthText-sized gt.mat to Parquet", "`scipy.io.loadmat` alone", theirs, ours, target)


def coco(bench):
    for shape, job in [("quads", "quadrilaterals"), ("polygons", "polygons with decimals")]:
        source = bench.data("coco", 300, shape) / f"{shape}.json"
        theirs, ours = bench.measure(
            [bench.python, "-c", JSON_LOAD, source], [bench.rrcdata, "convert", source, "coco.parquet"]
        )
        agree("COCO", bench.digest("scenes", "1/coco.parquet"), bench.digest("coco_scenes", source))
        as_long(f"300 MB COCO file of {job} to Parquet", "`json.load` alone", theirs, ours, "at most 1, under 700 MB")


def iou(bench):
    data = bench.data("scenes", 30_000)
    for name, job, target in [
        ("large", "zips of 30,000 pictures", "10"),
        ("small", "500 pictures", "1.5"),
        ("pages", "20 pages of 500 words", ""),
    ]:
        zips = data / f"{name}_gt.zip", data / f"{name}_res.zip"
        theirs, ours = bench.measure(
            [bench.peers / "python", "-c", PORTAL, *zips],
            [bench.rrcdata, "evaluate", *zips, "--protocol", "iou", "--json"],
        )
        agree(job, _scores(json.loads(ours.output)["metrics"]), _scores(json.loads(theirs.output)))
        faster(f"`iou` on {job}", "the portal's script", theirs, ours, target)


def _scores(metrics):
    return [round(metrics[key], 12) for key in ("precision", "recall")]


def ic15_to_coco(bench):
    folder = bench.data("scenes", 30_000) / "folder"
    formats = ["-if", "icdar_text_localization", "-f", "coco_instances"]
    theirs, ours = bench.measure(
        [bench.peers / "datum", "convert", "-i", folder, *formats, "-o", "to"],
        [bench.rrcdata, "convert", folder / "test", "coco.json", "--to", "coco"],
    )
    agree("COCO", bench.digest("coco", "1/coco.json"), bench.digest("coco", "0/to/annotations/instances_test.json"))
    faster("IC15 folder to COCO with sizes, 30,000 pictures", "Datumaro", theirs, ours, "12")


def crop(bench):
    data = bench.data("crop", 2000)
    theirs, ours = bench.measure(
        [bench.peers / "python", HERE / "crop_peer.py", data / "gt", data / "images", "to"],
        [bench.rrcdata, "crop", data / "gt", "to", "--images", data / "images", "--style", "upright"],
    )
    agree("crops", bench.digest("crops", "1/to"), bench.digest("crops", "0/to"))
    faster("`crop --style upright`, 2,000 pictures of 1280x720", "a one-process OpenCV loop", theirs, ours, "1.5")


def lsvt(bench):
    source = bench.data("scenes", 30_000) / "lsvt.json"
    theirs, ours = bench.measure(
        [bench.python, "-c", JSON_LOAD, source], [bench.rrcdata, "convert", source, "lsvt.parquet", "--json"]
    )
    agree("LSVT", json.loads(ours.output)["regions"], int(theirs.output))
    faster("LSVT JSON to Parquet, 390,000 regions", "`json.load` alone", theirs, ours)


def start_up(bench):
    faster("`--help`", "Datumaro", *bench.measure([bench.peers / "datum", "--help"], [bench.rrcdata, "--help"]))


JOBS = {job.__name__: job for job in (word_list, lmdb, synthtext, coco, iou, ic15_to_coco, crop, lsvt, start_up)}
