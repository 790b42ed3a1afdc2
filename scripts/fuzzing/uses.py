"""What a user does with each kind of input. It lies in the folder `source`, and results go to the folder `out`."""

import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.formats.registry import BUILT_IN
from rrcdata.submissions.registry import TASKS

WORDS = Dataset(
    Sample(f"img_{number}", [Region.from_box(1, 1, 9, 5, text)]) for number, text in enumerate(["OPEN", "Joe's"], 1)
)


def try_each(*jobs):
    """One job's refusal must not spare the others."""
    for job in jobs:
        with suppress(rrcdata.RrcdataError):
            job()


def only_file(source):
    (path,) = source.iterdir()
    return path


def use_labels(format, source, out):
    try_each(partial(rrcdata.validate, source))
    dataset = rrcdata.read(source, format=format, skip_invalid=True)
    list(dataset)
    name = format.partition(":")[0]
    convert = partial(rrcdata.convert, dataset, image_size="20x20")
    writable = sorted({name if BUILT_IN[name].write else "coco", "parquet", "ic15", "bezier"})
    protocols = ["iou", "deteval", "totaltext", "cleval"]
    levels = ["word", "line", "paragraph"] if name == "hiertext" else []
    score = partial(rrcdata.evaluate, dataset, dataset, report=out / "report.html", force=True)
    try_each(
        *(partial(convert, f"{out}/{each}/", to_format=each) for each in writable),
        partial(rrcdata.repair, dataset, out / "repaired.parquet"),
        partial(score, protocol=protocols),
        *(partial(score, protocol=f"hiertext:level={level}") for level in levels),
    )


def use_submission(task, source, out, picture="img_1"):
    if TASKS[task].suffix == ".zip":
        path = Path(shutil.make_archive(out / "submit", "zip", source))
    else:
        path = only_file(source)
    rrcdata.submission.check(path, task=task, gt=Dataset([Sample(picture)]))
    with suppress(rrcdata.RrcdataError):
        rrcdata.submission.pack(path, out / f"packed{TASKS[task].suffix}", task=task)


def use_archive(source, out):
    rrcdata.submission.check(only_file(source), task="ic15-e2e")
    rrcdata.read(only_file(source))


def use_picture(source, out):
    labels = Dataset([Sample("img_1", WORDS[0].regions, extra={"exif": {"exif_frame": "view"}})])
    try_each(
        partial(rrcdata.validate, labels, images=source),
        partial(rrcdata.duplicates, labels, images=source),
        partial(rrcdata.show, labels, out / "page.html", images=source),
        partial(rrcdata.convert, labels, out / "yolo", to_format="yolo", images=source),
    )
    rrcdata.crop(labels, out / "crops", style="upright", images=source)


def use_lexicon(source, out):
    lexicon = min(source.iterdir())
    try_each(
        partial(rrcdata.lexicon.audit, lexicon, gt=WORDS),
        partial(rrcdata.lexicon.generic, lexicon, out / "generic", size=2, layout="spotter"),
        partial(rrcdata.lexicon.apply, WORDS, lexicon=lexicon),
    )
    rrcdata.evaluate(WORDS, WORDS, protocol="word-spotting", lexicon=lexicon)


def use_charset(source, out):
    rrcdata.validate(WORDS, charset=only_file(source))
    try_each(
        partial(rrcdata.filter, WORDS, charset=only_file(source)),
        partial(rrcdata.write, WORDS, out / "a.json", format=f"bezier:alphabet={only_file(source)}"),
    )


def use_ids(source, out):
    try_each(partial(rrcdata.split, WORDS, lists={"train": only_file(source)}))
    rrcdata.filter(WORDS, ids=only_file(source))


def use_manifest(source, out):
    """A split reads the manifest that it is given, and the one that it is about to replace."""
    shutil.copytree(source, out)
    try_each(partial(rrcdata.split, WORDS, out, parts="train=0.5,test=0.5", stable=True, force=True))
    rrcdata.split(WORDS, lists=source / "manifest.json")


def use_option(call, source, out):
    """The file holds what a user types after a flag."""
    call(only_file(source).read_text("utf-8", "surrogateescape"))
