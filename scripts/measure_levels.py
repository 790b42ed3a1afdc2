"""Measure `transform --to-level` on labels that have both words and lines.

python scripts/measure_levels.py LABELS...

For lines, the words lose their parents and their order, and are joined by their places. A line is right if it has the
text of a stated line, blanks apart, and overlaps it. For words, the stated lines are cut, and each estimate is held
against the stated word. A FUNSD entity on one row counts as a line, and characters count as words where there are none.
Labels that have words alone are joined and then cut again.
"""

import argparse
import random
from pathlib import Path

import shapely

import rrcdata
from rrcdata import Dataset, Region, Sample


def area_of(region):
    return shapely.make_valid(shapely.Polygon(region.points))


def iou(first, second):
    return first.intersection(second).area / (first.union(second).area or 1)


def squeezed(text):
    return "".join((text or "").split())


def lines_with_words(sample):
    """Each readable line whose words spell it."""
    regions = sample.regions or ()
    has_words = any(region.level == "word" for region in regions)
    parts = [each for each in regions if each.level == ("word" if has_words else "char") and (each.text or "").strip()]
    for position, line in enumerate(regions):
        if line.level not in ("line", "paragraph") or line.ignore or not line.text or not line.points:
            continue
        if has_words:
            words = [word for word in parts if word.parent == position]
        else:
            words = [char for char in parts if area_of(line).contains(area_of(char).centroid)]
        if words and squeezed("".join(word.text for word in words)) == squeezed(line.text):
            on_one_row = max(word.box[1] for word in words) < min(word.box[3] for word in words)
            if line.level == "line" or on_one_row:
                yield line, words


def measure_lines(source):
    """The numbers of stated lines, of joined ones, and of those that are right."""
    stated = found = right = 0
    for sample in source:
        lines = list(lines_with_words(sample))
        words = [Region(word.points, word.text) for _, own in lines for word in own]
        random.Random(0).shuffle(words)
        (joined,) = rrcdata.transform(Dataset([Sample("page", words)]), to_level="line").dataset
        stated += len(lines)
        found += len(joined.regions)
        right += sum(
            any(
                squeezed(region.text) == squeezed(line.text) and area_of(region).intersects(area_of(line))
                for region in joined.regions
            )
            for line, _ in lines
        )
    return stated, found, right


def measure_words(source):
    """The IoU of each estimated word, in the lines that have a space."""
    truth = []
    samples = []
    for line, parts in (pair for sample in source for pair in lines_with_words(sample)):
        words = line.text.split()
        if len(words) > 1 and words == [part.text for part in parts]:
            truth += map(area_of, parts)
            samples.append(Sample(str(len(samples)), [Region(line.points, " ".join(words))]))
    if not samples:
        return []
    cut = rrcdata.transform(Dataset(samples), to_level="word").dataset
    return list(map(iou, truth, (area_of(region) for sample in cut for region in sample.regions)))


def is_alone(word, sample):
    return any(line.text == word.text and set(line.points) == set(word.points) for line in sample.regions)


def measure_there_and_back(source):
    """For labels with words alone: the IoU of each after it was joined into a line and cut out again."""
    lines = rrcdata.transform(source, to_level="line").dataset
    ious = []
    for truth, cut in zip(source, rrcdata.transform(lines, to_level="word").dataset, strict=True):
        joined = {word for line in lines[truth.id].regions if " " in (line.text or "") for word in line.text.split()}
        for word in truth.regions:
            estimates = [area_of(each) for each in cut.regions if each.text == word.text]
            if word.text in joined and not is_alone(word, lines[truth.id]):
                ious.append(max(iou(area_of(word), each) for each in estimates))
    return ious


def share(part, whole):
    return f"{part / whole:.2f}" if whole else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", nargs="+")
    print("| Labels | Lines | Recall | Precision | Words cut | Mean IoU | IoU above 0.5 |\n" + "|---" * 7 + "|")
    for path in parser.parse_args().labels:
        source = rrcdata.read(path, skip_invalid=True)
        stated, found, right = measure_lines(source)
        ious = measure_words(source) if stated else measure_there_and_back(source)
        cells = [Path(path).name, stated, share(right, stated), share(right, found), len(ious)]
        cells += [share(sum(ious), len(ious)), share(sum(each > 0.5 for each in ious), len(ious))]
        print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
