"""Run the manual's recipes in the real trainers, for a few steps on the CPU, and load exports in labelling programs.

Each consumer gets an environment of its own (several GB in all) in .venv-consumers, or in the folder that
RRCDATA_CONSUMERS names. MMOCR and MMDetection need micromamba, since only conda-forge has a compiled MMCV for them.
clovaai and PARSeq have no package, so they run only if you name your --checkout and the --python that it runs in.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from environment import ROOT, prepare, project, run

CHECKS = ROOT / "scripts/consumer_checks"
HOME = Path(os.environ.get("RRCDATA_CONSUMERS") or ROOT / ".venv-consumers").resolve()
PACKAGES = {
    "labels": ["torch", "mmengine", "label-studio-sdk", "labelme==6.3.1", "datumaro>=1.13", "opencv-python-headless"],
    "torch": ["torch==2.14.1", "torchvision==0.29.1", "python-doctr==1.1.0", "ultralytics==8.4.190"],
    "paddle": ["paddleocr==2.10.0", "paddlepaddle==3.3.1", "setuptools"],
    "openmmlab": ["mmocr==1.0.1", "mmdet==3.1.0", "numpy<2"],
}
COMPILED = ["python=3.11", "mmcv=2.0.1", "numpy<2", "torchvision", "pip", "setuptools<80"]  # for openmmlab
DBNET = "mmocr::textdet/dbnet/dbnet_resnet18_fpnc_1200e_icdar2015.py"
RETINANET = "mmdet::retinanet/retinanet_r18_fpn_1x_coco.py"
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "NO_ALBUMENTATIONS_UPDATE": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_OFFLINE": "true",
    "LOGURU_LEVEL": "WARNING",  # LabelMe logs every file
    "QT_QPA_PLATFORM": "offscreen",
}


@dataclass(frozen=True)
class Consumer:
    section: str | None  # of docs/how-to/train-a-model.md, whose commands are run
    environment: str | None  # of PACKAGES; None if it has no package
    repository: str | None = None  # what the manual calls its folder
    briefly: str = ""  # added to the manual's training command
    checks: tuple[str, ...] = ()  # in CHECKS, with their arguments. {settings} is the section's YAML or Python


CONSUMERS = {
    "labels": Consumer(None, "labels", checks=("labels.py",)),
    "paddleocr": Consumer(
        "PaddleOCR", "paddle", "PaddleOCR", "-o Global.epoch_num=2", ("paddleocr_scenes.py {settings}",)
    ),
    "mmocr": Consumer(
        "MMOCR",
        "openmmlab",
        "mmocr",
        "--cfg-options train_cfg.max_epochs=3 default_hooks.logger.interval=1",
        ("mmocr_words.py", f"openmmlab_scenes.py {DBNET} {{settings}}"),
    ),
    "mmdet": Consumer(
        "MMDetection and Detectron2",
        "openmmlab",
        checks=(f"openmmlab_scenes.py {RETINANET} {{settings}}",),
    ),
    "doctr": Consumer("docTR", "torch", "doctr", "--epochs 3", ("doctr_scenes.py",)),
    "ultralytics": Consumer("Ultralytics YOLO", "torch", briefly="epochs=2 imgsz=320 device=cpu plots=false"),
    "clovaai": Consumer(
        "clovaai", None, "deep-text-recognition-benchmark", "--num_iter 2 --valInterval 2", ("lmdb_words.py clovaai",)
    ),
    "parseq": Consumer("PARSeq", None, "parseq", "trainer.max_epochs=3", ("lmdb_words.py parseq",)),
}


def blocks(section, language):
    """The blocks of code in a section of the manual."""
    sections = (ROOT / "docs/how-to/train-a-model.md").read_text("utf-8").split("\n## ")
    (text,) = (each for each in sections if each.startswith(f"{section}\n"))
    return re.findall(rf"```(?:{language})\n(.*?)```", text, re.DOTALL)


def python_for(environment):
    folder = HOME / environment
    if environment == "openmmlab" and not (folder / "bin/python").exists():
        run("micromamba", "create", "--yes", "--prefix", folder, "--channel", "conda-forge", *COMPILED)
    return prepare(folder, *PACKAGES[environment])


def without_checkout(repository, python):
    """MMOCR's package has its training script. For the others, scripts of ours call their packages."""
    if repository != "mmocr":
        return CHECKS / "stand_ins" / repository
    module = subprocess.check_output([python, "-c", "import mmocr; print(mmocr.__file__)"], text=True)
    return Path(module.strip()).parent / ".mim"


def lay_out_data(folder, given):
    if given.gt:
        (folder / "gt").symlink_to(given.gt.resolve())
        (folder / "images").symlink_to(given.images.resolve())
    else:
        run(project("[lmdb]"), "-m", "rrcdata", "demo", folder)
        run(project("[lmdb]"), CHECKS / "awkward_sample.py", cwd=folder)


def follow_manual(consumer, python, folder):
    for line in "".join(blocks(consumer.section, "sh")).splitlines():
        print(f"$ {line}", flush=True)
        program, *arguments = shlex.split(line, comments=True)
        if program == "rrcdata":
            run(project("[lmdb]"), "-m", "rrcdata", *arguments, cwd=folder)
        else:
            run(Path(python).with_name(program), *arguments, *consumer.briefly.split(), cwd=folder)


def keep_offline(folder):
    os.environ.update(OFFLINE, YOLO_CONFIG_DIR=str(folder))
    (folder / "Ultralytics").mkdir()
    (folder / "Ultralytics/Arial.ttf").touch()  # it would download the font for its plots


def try_out(consumer, python, checkout, folder):
    keep_offline(folder)
    if consumer.repository:
        (folder / consumer.repository).symlink_to(checkout or without_checkout(consumer.repository, python))
    if consumer.section:
        follow_manual(consumer, python, folder)
    else:
        run(project("[lmdb]"), CHECKS / "export_labels.py", cwd=folder)
    for script, *arguments in map(str.split, consumer.checks):
        settings = [blocks(consumer.section, "yaml|py")[0] if each == "{settings}" else each for each in arguments]
        run(python, CHECKS / script, *settings, cwd=folder)


def named_path(text):
    name, equals, path = text.partition("=")
    if name not in CONSUMERS or not equals or not Path(path).exists():
        raise argparse.ArgumentTypeError(f"{text} is not a consumer's name, an equals sign and a path that exists")
    return name, Path(path).absolute()


def options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(CONSUMERS)}; by default all")
    parser.add_argument("--gt", type=Path, help="scene labels; by default the sample, with awkward texts")
    parser.add_argument("--images", type=Path, help="their pictures")
    for option, what in (("--checkout", "your copy of its repository"), ("--python", "your own Python that has it")):
        parser.add_argument(option, type=named_path, action="append", default=[], metavar="NAME=PATH", help=what)
    given = parser.parse_args()
    if unknown := set(given.names) - set(CONSUMERS):
        parser.error(f"there is no consumer {', '.join(unknown)}")
    if bool(given.gt) != bool(given.images):
        parser.error("--gt and --images go together")
    return given


def obstacle(name, given):
    """Why a consumer cannot run here, if it cannot."""
    environment = CONSUMERS[name].environment
    has_python = name in dict(given.python)
    if environment is None and not (has_python and name in dict(given.checkout)):
        return f"it needs --checkout {name}=PATH and --python {name}=PATH"
    if environment == "openmmlab" and not (has_python or shutil.which("micromamba")):
        return f"it needs micromamba, or --python {name}=PATH"
    return None


def main():
    given = options()
    outcomes = {name: obstacle(name, given) for name in given.names or CONSUMERS}
    for name in [name for name, reason in outcomes.items() if not reason]:
        print(f"== {name}", flush=True)
        python = dict(given.python).get(name) or python_for(CONSUMERS[name].environment)
        with tempfile.TemporaryDirectory() as folder:
            lay_out_data(Path(folder), given)
            try_out(CONSUMERS[name], python, dict(given.checkout).get(name), Path(folder))
    for name, reason in outcomes.items():
        print(f"{name}: did not run, since {reason}" if reason else f"{name}: passed")
    if given.names and any(outcomes.values()):
        sys.exit(1)


if __name__ == "__main__":
    main()
