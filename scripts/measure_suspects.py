"""Measure `suspects`: plant errors in 3% of a set's labels, and see how many of the top k are those k.

python scripts/measure_suspects.py [TRUTH [PREDICTIONS...]] [--seeds N]

Without TRUTH, it makes up scenes and crops. Without PREDICTIONS, the methods are simulated from the unspoilt labels.
A suspect is right if it has the planted error's kind, and its region or, for a deleted one, its place.
"""

import argparse
import random
import string
from dataclasses import dataclass
from statistics import mean

import shapely

import rrcdata
from rrcdata import Dataset, Region, Sample

PLANTED = 0.03
HARD = 0.1  # the share of the words that every method finds hard
HARDER = 3  # how many times as often it misreads or misses those


@dataclass(frozen=True)
class Method:
    """Shares of the words, except for `jitter`, which is each corner's standard deviation in text heights."""

    misread: float
    missed: float
    false_alarms: float
    jitter: float
    shared: float = 0.5  # of its misreadings of a hard word, the share in which it reads what the others would
    telling: float = 1.0  # by how many standard deviations its confidence is lower where it errs


METHODS = {
    "5% misread": Method(0.05, 0.03, 0.03, 0.04),
    "15% misread": Method(0.15, 0.08, 0.08, 0.07),
    "25% misread": Method(0.25, 0.15, 0.15, 0.10),
    "25%, useless confidences": Method(0.25, 0.15, 0.15, 0.10, telling=0),
    "25%, no shared errors": Method(0.25, 0.15, 0.15, 0.10, shared=0),
}


def made_up_text(rng):
    word = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9)))
    return rng.choice([word, word.upper(), word.title()])


def made_up_scenes(count, rng):
    def region(row, column):
        text = made_up_text(rng)
        height = rng.randint(16, 30)
        left = 20 + 180 * column + rng.randint(0, 12)
        top = 20 + 50 * row + rng.randint(0, 12)
        ignore = rng.random() < 0.1
        right = left + round(0.55 * height * len(text))
        return Region.from_box(left, top, right, top + height, text=None if ignore else text, ignore=ignore)

    cells = [(row, column) for row in range(8) for column in range(5)]
    scenes = ([region(*cell) for cell in rng.sample(cells, rng.randint(4, 16))] for _ in range(count))
    return [Sample(f"img_{number}", regions) for number, regions in enumerate(scenes, 1)]


def made_up_crops(count, rng):
    return [Sample(f"word_{number}", [Region(text=made_up_text(rng))], kind="word") for number in range(1, count + 1)]


def misspelt(text, rng):
    """With one or two letters replaced, dropped or added. Labellers and methods err alike."""
    letters = list(text)
    alphabet = string.ascii_uppercase if text.isupper() else string.ascii_lowercase
    for _ in range(rng.choice([1, 1, 1, 2])):
        at = rng.randrange(len(letters))
        letter = rng.choice(alphabet)
        letters[at : at + 1] = rng.choice([[letter], [letter], [letter, letters[at]], [] if letters[1:] else [letter]])
    return "".join(letters) if "".join(letters) != text else misspelt(text, rng)


def size(region):
    left, top, right, bottom = region.box
    return right - left, bottom - top


def shifted(region, dx, dy):
    return [(x + dx, y + dy) for x, y in region.points]


def displaced(region, rng):
    """By 35% to 95% of its width or its height."""
    width, height = size(region)
    share = rng.choice([-1, 1]) * rng.uniform(0.35, 0.95)
    return Region(shifted(region, *rng.choice([(share * width, 0), (0, share * height)])), region.text)


def planted(samples, rng):
    """The spoilt samples, and for each error its picture, its kind, its index and the region as it was."""
    cared = [(sample.id, i) for sample in samples for i, each in enumerate(sample.regions or ()) if not each.ignore]
    chosen = set(rng.sample(cared, round(PLANTED * len(cared))))
    spoilt = []
    errors = []
    for sample in samples:
        regions = []
        for i, region in enumerate(sample.regions or ()):
            kinds = ["text"] * bool(region.text) + ["outline", "unlabelled"] * (sample.kind == "scene")
            kind = rng.choice(kinds) if (sample.id, i) in chosen and kinds else None
            if kind:
                errors.append((sample.id, kind, len(regions), region))
            if kind == "text":
                regions.append(Region(region.points, misspelt(region.text, rng)))
            elif kind != "unlabelled":
                regions.append(displaced(region, rng) if kind else region)
        spoilt.append(Sample(sample.id, regions, kind=sample.kind))
    return spoilt, errors


def simulated(samples, method, rng, seed):
    """One method's results. `seed` is the same for all methods, and chooses the hard words and what they look like."""
    scale = rng.choice([1, 100])

    def result(points, text, wrong):
        return Region(
            points, text, confidence=scale * min(max(rng.gauss(0.75 - 0.1 * method.telling * wrong, 0.1), 0), 1)
        )

    def results(sample):
        common = random.Random(f"{seed} {sample.id}")
        for region in sample.regions or ():
            hard = common.random() < HARD
            usual = misspelt(region.text or "a", common)
            lure = lure_near(region, common) if region.points else None
            factor = (HARDER if hard else 1) / (1 + HARD * (HARDER - 1))
            if lure and rng.random() < method.false_alarms * factor:
                shared = hard and rng.random() < method.shared
                yield result(jittered(lure if shared else lure_near(region, rng), method, rng), made_up_text(rng), True)
            if region.points and rng.random() < (0.7 if region.ignore else method.missed * factor):
                continue
            text = region.text
            if region.ignore:
                text = made_up_text(rng)
            elif text and rng.random() < method.misread * factor:
                text = usual if hard and rng.random() < method.shared else misspelt(text, rng)
            yield result(jittered(region, method, rng), text, text != region.text)

    return Dataset(Sample(sample.id, list(results(sample)), kind=sample.kind) for sample in samples)


def lure_near(region, rng):
    """Something that looks like text, and is none."""
    return Region(shifted(region, rng.uniform(-300, 300), rng.uniform(-200, 200)))


def jittered(region, method, rng):
    """One outline in twenty is three times as loose."""
    if not region.points:
        return ()
    spread = method.jitter * min(size(region)) * (3 if rng.random() < 0.05 else 1)
    return [(x + rng.gauss(0, spread), y + rng.gauss(0, spread)) for x, y in region.points]


def iou(first, second):
    ours, theirs = (shapely.MultiPoint(points).convex_hull for points in (first, second))
    return ours.intersection(theirs).area / (ours.union(theirs).area or 1)


def precision(spoilt, errors, methods):
    """Among the top k. A list that is shorter than k has the rest counted as wrong."""
    listed = rrcdata.suspects(Dataset(spoilt, role="truth"), methods, top=len(errors)).suspects

    def finds(suspect, image, kind, index, region):
        if (suspect.image, suspect.kind) != (image, kind):
            return False
        return iou(suspect.proposed_points, region.points) > 0.3 if kind == "unlabelled" else suspect.region == index

    return sum(any(finds(suspect, *error) for suspect in listed) for error in errors) / len(errors)


def measure(samples, method, seed, counts=(1, 2, 3)):
    """The precision with each number of simulated methods."""
    rng = random.Random(seed)
    spoilt, errors = planted(samples, rng)
    methods = [simulated(samples, method, rng, seed) for _ in range(max(counts))]
    return [precision(spoilt, errors, methods[:count]) for count in counts]


def measure_real(samples, paths, seed):
    spoilt, errors = planted(samples, random.Random(seed))
    return [precision(spoilt, errors, paths[:count]) for count in range(1, len(paths) + 1)]


def row(*cells, runs):
    figures = [f"{mean(column):.2f} ({min(column):.2f})" for column in zip(*runs, strict=True)]
    print("| " + " | ".join([*cells, *figures]) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truth", nargs="?")
    parser.add_argument("predictions", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    seeds = range(arguments.seeds)
    if arguments.truth:
        sets = {arguments.truth: list(rrcdata.read(arguments.truth))}
    else:
        sets = {"Scenes": made_up_scenes(500, random.Random(0)), "Crops": made_up_crops(5000, random.Random(0))}
    print("The mean of the seeds, and the lowest, with one method, with two, and so on.")
    for name, samples in sets.items():
        if arguments.predictions:
            row(name, runs=[measure_real(samples, arguments.predictions, seed) for seed in seeds])
            continue
        for title, method in METHODS.items():
            row(name, title, runs=[measure(samples, method, seed) for seed in seeds])


if __name__ == "__main__":
    main()
