"""`crop --trainer` and `crop --parts`: what is written, held to the rules by which each trainer loads it."""

import json
import re
import runpy
import shlex
import shutil
import string
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import box, codes, files, noise, refused, street, texts, tree

pytestmark = pytest.mark.usefixtures("here")
TRAINERS = ["clovaai", "parseq", "mmocr", "doctr", "paddleocr"]
AWKWARD = ["Café Ünï", "北京烤鸭店（总店）", "a]b\\c-d^[e", 'it\'s "x" ${y}', "ΟΔΟΣ İz", "𠮷野家", "\\'", "１２　全"]
LONG = "An inn by the old harbour wa"


def scenes(words, splits=()):
    """A picture for each word."""
    samples = []
    for number, word in enumerate(words):
        noise(f"images/p{number}.png")
        samples.append(Sample(f"p{number}", [box(10, 10, 90, 30, word)], split=splits[number] if splits else None))
    return Dataset(samples)


def export(source, trainer, destination="out", **options):
    return rrcdata.crop(source, destination, trainer=trainer, **{"images": "images"} | options)


def by_split(source):
    words = {}
    for sample in rrcdata.read(source):
        words.setdefault(sample.split, []).append(sample.regions[0].text)
    return words


def scenes_by_split(source):
    return {split: {word.split("/")[0] for word in words} for split, words in by_split(source).items()}


def dictionary():
    return Path("out/dict.txt").read_bytes().decode().split("\n")[:-1]


@pytest.fixture
def launch(monkeypatch):
    """Runs out/train.py on a repository whose script only notes its arguments, and on imitations of its libraries."""
    modules = {
        "torch": SimpleNamespace(_utils=SimpleNamespace(), cuda=SimpleNamespace(is_available=lambda: False)),
        "paddle": SimpleNamespace(is_compiled_with_cuda=lambda: False),
        "doctr.datasets": SimpleNamespace(VOCABS={}),
    }
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(string, "printable", string.printable)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(script, *options, folder="out"):
        files("checkout", {script: "import json, sys, pathlib\npathlib.Path('argv').write_text(json.dumps(sys.argv))"})
        monkeypatch.setattr(sys, "argv", ["train.py", "checkout", *options])
        runpy.run_path(f"{folder}/train.py", run_name="__main__")
        return json.loads(Path("argv").read_text())[1:]

    return run


def after(arguments, option):
    return arguments[arguments.index(option) + 1]


@pytest.mark.parametrize(
    ("trainer", "layout"),
    [
        ("clovaai", ["train/data.mdb", "val/data.mdb", "train.py"]),
        ("parseq", ["train/data.mdb", "val/data.mdb", "train.py"]),
        ("mmocr", ["train/annotations.json", "val/annotations.json", "config.py"]),
        ("doctr", ["train/labels.json", "val/labels.json", "train.py"]),
        ("paddleocr", ["train.txt", "val.txt", "train.py"]),
    ],
)
def test_one_command_writes_all_that_a_trainer_needs(cli, trainer, layout):
    street(11)
    ran = cli("crop", "gt", "out", "--images", "images", "--trainer", trainer, "--strict", "--json")
    assert (ran.status, ran.json["parts"]) == (0, {"train": 27, "val": 6})
    assert str(Path("out", layout[-1])) in ran.json["command"]
    assert {name for name in tree("out") if not name.endswith((".png", "manifest.json"))} == {*layout, "dict.txt"}
    sides = scenes_by_split("out")
    assert (len(sides["train"]), len(sides["val"]), sides["train"] & sides["val"]) == (9, 2, set())
    assert cli("validate", "out", "--json").codes == {}


@pytest.mark.parametrize("trainer", TRAINERS)
def test_every_word_arrives_unchanged_and_every_character_is_listed(trainer):
    result = export(scenes(AWKWARD), trainer)
    read = rrcdata.read("out")
    assert sorted(texts(read)) == sorted(AWKWARD) and result.skipped["unlearnable"] == 0
    assert all(read.picture(sample.id).size == (80, 20) for sample in read)
    added_by_the_trainer = [" "] if trainer == "paddleocr" else []
    assert sorted(dictionary() + added_by_the_trainer) == sorted(set("".join(AWKWARD)))


def test_clovaai_keeps_capitals_signs_and_long_words(launch):
    export(scenes([*AWKWARD, LONG]), "clovaai")
    arguments = launch("train.py", "--num_iter", "2")
    characters = string.printable[:-6]  # what --sensitive makes of --character
    assert "--sensitive" in arguments and f"--character={characters}" in arguments
    unlisted = re.compile(f"[^{characters}]")
    assert [word for word in AWKWARD if unlisted.search(word + word.lower())] == []
    assert unlisted.findall("q+_") == ["q", "+", "_"]
    assert int(after(arguments, "--batch_max_length")) == len(LONG)
    assert after(arguments, "--valid_data") == str(Path("out/val").resolve())
    assert arguments[-2:] == ["--num_iter", "2"]


def test_parseq_gets_its_characters_as_one_hydra_string(launch):
    export(scenes(["{$'", "\\ ", "x" * 26]), "parseq")
    settings = dict(argument.split("=", 1) for argument in launch("train.py"))
    assert settings["model.charset_train"] == settings["model.charset_test"] == r"' \'\x{$'"
    assert (settings["data.remove_whitespace"], settings["data.normalize_unicode"]) == ("false", "false")
    assert (settings["model.max_label_length"], settings["trainer.val_check_interval"]) == ("26", "1")


def test_parseq_gets_a_last_backslash_doubled(launch):
    export(scenes(["A\\", "B"]), "parseq")
    assert r"model.charset_train='AB\\'" in launch("train.py")


def test_doctr_gets_a_vocabulary_a_validation_set_and_a_batch_that_fills(launch):
    export(scenes(AWKWARD), "doctr")
    arguments = launch("references/recognition/train.py", "crnn_vgg16_bn")
    assert set(sys.modules["doctr.datasets"].VOCABS[after(arguments, "--vocab")]) == set("".join(AWKWARD))
    assert after(arguments, "--batch_size") == "7"
    for option, count in (("--train_path", 7), ("--val_path", 1)):
        folder = Path(after(arguments, option))
        names = json.loads((folder / "labels.json").read_bytes())
        assert sum((folder / "images" / name).is_file() for name in names) == count


@pytest.mark.parametrize("sampler", [{}, {"sampler": {}}])
def test_paddleocr_gets_both_lists_from_a_folder_that_has_moved(launch, sampler):
    export(scenes([*AWKWARD, LONG]), "paddleocr")
    Path("out").rename("a=b 字")
    files(".", {"mine.yml": {"Train": sampler}})
    arguments = launch("tools/train.py", "-c", "mine.yml", "-o", "Global.epoch_num=2", folder="a=b 字")
    assert arguments[:3] == ["-c", "mine.yml", "-o"]
    settings = {key: yaml.safe_load(value) for key, value in (argument.split("=") for argument in arguments[3:])}
    assert (settings["Global.max_text_length"], settings["Global.epoch_num"]) == (len(LONG) + 2, 2)
    assert settings.get("Train.sampler.first_bs") == (8 if sampler else None)
    assert Path(settings["Global.character_dict_path"]).is_file()
    for part, count in (("Train", 8), ("Eval", 1)):
        lines = Path(*settings[f"{part}.dataset.label_file_list"]).read_text("utf-8").splitlines()
        assert sum(Path(settings[f"{part}.dataset.data_dir"], line.split("\t")[0]).is_file() for line in lines) == count


def test_mmocr_gets_a_width_for_its_longest_word_and_tests_on_the_test_part():
    export(scenes(["a" * 20, "B", "c"], ["train", "val", "test"]), "mmocr")
    config = {"_base_": SimpleNamespace(val_evaluator=SimpleNamespace(metrics=[]))}
    source = Path("out/config.py").read_text("utf-8").replace("{{ fileDirname }}", '"my" "words"')
    exec(source.replace("_base_ =", "bases ="), config)
    assert config["pipeline"][2]["scale"] == (4 * 39, 32)
    assert config["model"]["decoder"]["module_loss"] == {"letter_case": "unchanged"}
    for part in ("train", "val", "test"):
        assert Path(config[f"{part}_dataloader"]["dataset"]["data_root"]) == Path('"my" "words"', part)


def test_the_launcher_names_a_missing_repository(launch):
    export(scenes(["a", "b"]), "doctr")
    with pytest.raises(SystemExit, match=r"train\.py is not there"):
        launch("README.md")


@pytest.mark.parametrize(
    ("trainer", "fits", "too_much"),
    [
        ("doctr", "ab" * 15, "ab" * 15 + "a"),
        ("doctr", "a" * 15, "a" * 16),
        ("paddleocr", "ab" * 20, "ab" * 20 + "a"),
        ("clovaai", "[S]", "a[s]"),
        ("parseq", "ab" * 100, "two\nlines"),
        ("mmocr", " a", " "),
        ("paddleocr", "a b", "a\tb"),
        ("parseq", "a", None),
    ],
)
def test_what_a_trainer_cannot_learn_is_left_out_and_counted(trainer, fits, too_much):
    result = export(scenes(["x", fits, too_much]), trainer)
    assert (result.skipped["unlearnable"], codes(result)["lost-regions"]) == (1, 1)
    assert result.parts == {"train": 1, "val": 1}
    assert sorted(texts(rrcdata.read("out"))) == sorted(["x", fits])


@pytest.mark.parametrize("trainer", ["parseq", "paddleocr"])
def test_a_source_keeps_its_own_splits(trainer):
    export(scenes("abcde", ["Training", "Validation", "Test", "extra", None]), trainer)
    assert by_split("out") == {"train": ["a", "d", "e"], "val": ["b"], "test": ["c"]}


def test_the_parts_of_a_split_stay_as_they_are():
    street(6)
    parts = rrcdata.split("gt", "parts", parts="train=4,val=2", seed=3, images="images")
    rrcdata.crop("parts", "out", trainer="doctr")
    assert scenes_by_split("out")["val"] == {sample.id for sample in parts.datasets["val"]}


def test_without_a_validation_split_it_is_drawn_from_training_and_never_from_the_test():
    export(scenes("abcd", ["train", "train", "train", "test"]), "mmocr")
    words = by_split("out")
    assert (len(words["train"]), len(words["val"]), words["test"]) == (2, 1, ["d"])


def test_a_training_picture_that_is_also_held_out_leaves_the_training_set():
    source = scenes("abcd", ["train", "train", "val", "val"])
    shutil.copy("images/p2.png", "images/p1.png")
    assert codes(export(source, "doctr"))["held-out"] == 1
    assert by_split("out") == {"train": ["a"], "val": ["b", "c", "d"]}


@pytest.mark.parametrize("seed", range(4))
def test_a_picture_without_readable_words_is_never_the_validation_set(seed):
    source = Dataset([*scenes("ab"), *(Sample(f"q{i}", [box(1, 1, 9, 9, ignore=True)]) for i in range(6))])
    assert export(source, "doctr", seed=seed).parts == {"train": 1, "val": 1}


@pytest.mark.parametrize("trainer", TRAINERS)
def test_words_that_are_cut_out_already_go_to_a_trainer_as_they_are(trainer):
    street(4)
    rrcdata.crop("gt", "words", images="images", style="upright", to_format="word-list")
    before = tree("words")
    result = rrcdata.crop("words", "out", trainer=trainer, strict=True)
    sides = scenes_by_split("out")
    assert (result.parts, sides["train"] & sides["val"]) == ({"train": 9, "val": 3}, set())
    read = rrcdata.read("out")
    assert all(read.picture(sample.id).size == (80, 20) for sample in read) and tree("words") == before


@pytest.mark.parametrize("trainer", TRAINERS)
def test_one_trainers_folder_serves_as_the_source_for_another(trainer):
    street(4)
    export("gt", "paddleocr", "first")
    rrcdata.crop("first", "out", trainer=trainer)
    assert by_split("out") == by_split("first")


@pytest.mark.parametrize("trainer", TRAINERS)
def test_another_draw_over_an_old_one_leaves_nothing_behind(trainer):
    street(4)
    export("gt", trainer)
    export("gt", trainer, parts="train=0.5,val=0.5", seed=1, force=True)
    export("gt", trainer, "fresh", parts="train=0.5,val=0.5", seed=1)
    assert tree("out") == tree("fresh")


def test_one_trainers_words_are_not_written_over_anothers():
    street(4)
    export("gt", "parseq")
    assert codes(refused(export, "gt", "doctr", force=True))["stale-files"] == 1
    assert export("gt", "clovaai", force=True).ok


def test_the_crops_of_one_picture_cannot_give_both_sets():
    street(1)
    rrcdata.crop("gt", "words", images="images", style="upright")
    assert "too few groups" in str(refused(rrcdata.crop, "words", "out", trainer="parseq"))


def test_the_real_pictures_of_icdar_2015(corpus):
    result = rrcdata.crop(corpus / "ic15/test_images", "out", trainer="paddleocr")
    assert result.parts == {"train": 30, "val": 9} and "é" in dictionary()
    assert codes(result) == {"held-out": 6, "not-cropped": 49}  # they are of the test set


def test_another_trainers_words_are_noticed_beside_a_file_of_the_users():
    street(4)
    rrcdata.crop("gt", "out", images="images", trainer="doctr")
    files("out", {"predicted.txt": "a.png\tOPEN\nb.png\tLATE\n"})
    assert "stale-files" in codes(refused(rrcdata.crop, "gt", "out", images="images", trainer="parseq", force=True))


def test_a_trainers_words_are_not_written_beside_plain_crops():
    street(4)
    rrcdata.crop("gt", "out", images="images", style="upright")
    before = tree("out")
    assert "stale-files" in codes(refused(rrcdata.crop, "gt", "out", images="images", trainer="doctr", force=True))
    assert tree("out") == before


def test_parts_serve_any_format(cli):
    street(4)
    ran = cli("crop", "gt", "out", "--images", "images", "--style", "ic13", "--parts", "train=2,val=1,test=1")
    assert re.findall(r"(?m)^  (\w+) +(\d+)$", ran.out) == [("train", "6"), ("val", "3"), ("test", "3")]
    assert sorted(map(len, scenes_by_split("out").values())) == [1, 1, 2]


@pytest.mark.parametrize(
    ("count", "options", "said"),
    [
        (1, {}, "Add the labels of other pictures"),
        (4, {"parts": "train=0.99,val=0.01"}, "no word is left for val"),
        (4, {"parts": "a=0.5,b=0.5"}, "train, val and perhaps test"),
        (4, {"parts": "train=0.5,test=0.5"}, "train, val and perhaps test"),
        (4, {"to_format": "lmdb"}, "leave out --to"),
        (4, {"to_format": "doctr:pictures=none"}, "leave out --to"),
        (4, {"images": None}, "--images"),
    ],
)
def test_what_cannot_train_and_validate_is_refused(count, options, said):
    street(count)
    assert said in str(refused(export, "gt", "doctr", **options))
    assert not Path("out").exists()


def test_without_a_trainer_the_style_must_be_named(cli):
    street(1)
    ran = cli("crop", "gt", "out", "--images", "images")
    assert ran.status == 2 and "--style" in ran.err


def test_parts_in_one_hugging_face_file_remember_their_scenes():
    street(4)
    rrcdata.crop("gt", "words.parquet", images="images", style="upright", parts="train=3,val=1", to_format="hf")
    assert {split: len(words) for split, words in by_split("words.parquet").items()} == {"train": 9, "val": 3}
    assert rrcdata.crop("words.parquet", "out", trainer="doctr", parts="train=0.5,val=0.5").ok
    assert sorted(map(len, scenes_by_split("out").values())) == [2, 2]


def test_training_on_a_test_split_is_warned_of_unless_the_parts_are_given():
    source = scenes("abcd", ["test"] * 4)
    assert codes(refused(export, source, "doctr", strict=True))["held-out"] == 4
    assert export(source, "doctr", parts="train=3,val=1", strict=True).parts == {"train": 3, "val": 1}


@pytest.mark.parametrize("parts", [None, "train=0.5,val=0.5"])
def test_the_test_split_is_not_trained_on_because_the_others_have_no_words(parts):
    source = scenes([None, None, "c", "d"], ["train", "train", "test", "test"])
    assert "nothing is left to train on" in str(refused(export, source, "doctr", parts=parts))


def test_the_test_split_is_not_trained_on_because_all_others_are_its_relatives():
    source = scenes("abcd", ["train", "train", "test", "test"])
    shutil.copy("images/p2.png", "images/p0.png")
    shutil.copy("images/p3.png", "images/p1.png")
    assert "nothing is left to train on" in str(refused(export, source, "doctr"))


@pytest.mark.parametrize("third", ["train", "val"])
def test_a_test_picture_without_words_still_keeps_its_relatives_out_of_training(third):
    source = scenes(["a", "b", "c", None], ["train", "train", third, "test"])
    shutil.copy("images/p3.png", "images/p0.png")
    export(source, "doctr")
    assert by_split("out")["test"] == ["a"]


@pytest.mark.parametrize(("tested", "test_part"), [("xy", "xy"), ("ab", "aabb")])
def test_splits_cropped_apart_are_related_only_if_their_scenes_are_the_same(tested, test_part):
    rrcdata.crop(scenes("abcd"), "words/train", images="images", style="upright")
    rrcdata.crop(scenes(tested), "words/test", images="images", style="ic13")
    rrcdata.crop("words", "out", trainer="doctr")
    assert sorted(by_split("out")["test"]) == list(test_part)


def test_the_trainers_own_script_is_not_overwritten():
    files("parseq", {"train.py": "import hydra"})
    assert codes(refused(export, scenes("ab"), "parseq", "parseq", force=True))["stale-files"] == 1
    assert Path("parseq/train.py").read_text() == "import hydra"


@pytest.mark.parametrize(("trainer", "format"), [("parseq", "lmdb"), ("mmocr", "mmocr")])
def test_new_words_are_not_written_under_a_trainers_old_characters(trainer, format):
    export(scenes("ab"), trainer)
    options = {"style": "upright", "parts": "train=1,val=1", "to_format": format, "force": True}
    assert "only --trainer renews it" in str(refused(export, scenes("xy"), None, **options))


@pytest.mark.parametrize(("destination", "folder"), [("-w", "./-w"), ("w.ZIP", "w"), ("my $words", "my $words")])
def test_the_command_names_the_folder_as_one_argument(destination, folder):
    command = export(scenes("ab"), "parseq", destination).command
    assert shlex.split(command)[1].replace("\\", "/") == f"{folder}/train.py"


@pytest.mark.parametrize("folder", ["words [v2]", "${words}"])
def test_parseq_names_a_folder_that_it_cannot_search(launch, folder):
    export(scenes("ab"), "parseq", folder)
    with pytest.raises(SystemExit, match="Rename or move"):
        launch("train.py", folder=folder)


def test_a_missing_crop_is_not_cured_by_an_option_that_trainers_refuse():
    noise("words/a.png")
    files("words", {"labels.txt": "a.png\tA\nb.png\tB\n"})
    said = str(refused(rrcdata.crop, "words", "out", trainer="doctr"))
    assert "--images" in said and "pictures=none" not in said
