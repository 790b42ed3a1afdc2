"""The street scenes as a competition's test set, and what a model makes of it."""

import io
import json
import zipfile

from rrcdata.tools.demo.signs import UNREADABLE, Files, Label, decoded, encoded


def competition_files(streets: Files, truth: dict[str, list[Label]]) -> Files:
    download = io.BytesIO()
    with zipfile.ZipFile(download, "w") as archive:
        for name in truth:
            archive.writestr(zipfile.ZipInfo(f"test_images/{name}.jpg"), streets[f"images/{name}.jpg"])
    *answered, _ = truth.values()  # the model finds nothing in the last scene
    results = [
        {"image_id": number, "category_id": 1, "polys": outline, "rec": text, "score": 0.9}
        for number, labels in enumerate(answered, 1)
        for outline, text in labels
        if text != UNREADABLE
    ]
    files: Files = {"test_images.zip": download.getvalue(), "text_results.json": json.dumps(results)}

    scene = decoded(streets["images/img_3.jpg"])
    answers = []
    for number, (outline, text) in enumerate(truth["img_3"], 1):
        xs, ys = zip(*outline, strict=True)
        files[f"test_words/word_{number}.png"] = encoded(scene.crop((min(xs), min(ys), max(xs), max(ys))), "PNG")
        answers.append(f"word_{number}.png\t{text}\n")
    files["word_results.txt"] = "".join(answers)
    return files
