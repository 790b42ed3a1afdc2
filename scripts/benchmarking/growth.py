"""How time and memory grow with the size of a job. Each function prints a table."""

from benchmarking.bench import HERE, header, row
from environment import run


def _compare(bench, jobs, small, large):
    for name, job in jobs.items():
        before, after = bench.measure([bench.rrcdata, *job(small)], [bench.rrcdata, *job(large)])
        row(name, before, after, f"{after.seconds / before.seconds:.1f}")


def streams(bench):
    jobs = {
        "`filter --min-length 4`": lambda path: ["filter", path, "kept.parquet", "--min-length", 4],
        "`validate`": lambda path: ["validate", path],
        "`info`": lambda path: ["info", path],
        "`lexicon weak`": lambda path: ["lexicon", "weak", path, "weak.txt"],
        "`lexicon charset`": lambda path: ["lexicon", "charset", path, "charset.txt"],
    }
    header("Command", "A list of 900,000 crops", "A list of 9 million", "Times longer")
    _compare(bench, jobs, *(bench.data("lists", lines) / "words.txt" for lines in (900_000, 9_000_000)))


def mjsynth(bench):
    jobs = {"MJSynth's folder to an LMDB for each split": lambda data: ["convert", data, "to", "--to", "lmdb"]}
    header("Job", "200,000 crops", "2 million crops", "Times longer")
    _compare(bench, jobs, *(bench.data("lists", crops, "mjsynth") for crops in (200_000, 2_000_000)))


def scenes(bench):
    jobs = {
        "`convert` to COCO": lambda data: ["convert", data / "folder/test", "coco.json", "--to", "coco"],
        "`validate`": lambda data: ["validate", data / "large_gt.zip"],
        "`split`": lambda data: ["split", data / "large_gt.zip", "parts", "--parts", "train=0.8,val=0.2"],
        "`lexicon strong`": lambda data: ["lexicon", "strong", data / "large_gt.zip", "lexicons"],
        "`roundtrip` of LSVT": lambda data: ["roundtrip", data / "lsvt.json", "--via", "parquet"],
        "`evaluate`": lambda data: ["evaluate", data / "large_gt.zip", data / "large_res.zip", "--protocol", "iou"],
    }
    small = bench.data("scenes", 30_000)
    header("Command", "30,000 pictures", "300,000 pictures", "Times longer")
    _compare(bench, jobs, small, bench.data("scenes", 300_000))

    dense = small / "dense_gt.zip", small / "dense_res.zip"
    header("Job", "rrcdata")
    for name, job in {
        "400,000 weak labels to Parquet": ["convert", small / "weak.json", "weak.parquet"],
        "Finding 10,000 pictures in 2,000 folders": ["info", small / "crops.txt", "--images", small / "crops"],
        "`iou` on one page of 20,000 words": ["evaluate", *dense, "--protocol", "iou"],
    }.items():
        row(name, *bench.measure([bench.rrcdata, *job]))


def weak(bench):
    sets = [bench.data("scenes", pictures, "weak") for pictures in (40_000, 400_000)]
    for data in sets:
        run(bench.rrcdata, "convert", data / "pred.json", data / "pred.parquet", "--force")
    jobs = {
        "LSVT's JSON, written as `lsvt`": _pseudo_label("pred.json", "lsvt"),
        "LSVT's JSON, written as `parquet`": _pseudo_label("pred.json", "parquet"),
        "Parquet, written as `parquet`": _pseudo_label("pred.parquet", "parquet"),
        "A zip of text files, written as `lsvt`": _pseudo_label("pred.zip", "lsvt"),
    }
    header("Predictions", "40,000 pictures", "400,000 pictures", "Times longer")
    _compare(bench, jobs, *sets)


def _pseudo_label(predictions, to):
    return lambda data: ["pseudo-label", data / "weak.json", data / predictions, "to", "--to", to]


def scorer(bench):
    """This one times calls within a process, and so prints its table itself."""
    run(bench.python, HERE / "scorer_updates.py")


def viewer(bench):
    """This one times a server that goes on running, and prints its tables itself too."""
    crops = bench.data("lists", 3_000_000) / "words.txt", bench.data("lmdb", 2_000_000) / "words"
    run(bench.python, HERE / "viewer_times.py", bench.data("viewer", 30_000), *crops)


TABLES = {table.__name__: table for table in (streams, mjsynth, scenes, weak, scorer, viewer)}
