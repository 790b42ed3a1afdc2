"""The table of protocols. A new protocol is one module, one line here and one test."""

from typing import Any

from rrcdata.core.catalogue import Catalogue
from rrcdata.core.options import look_up, parse_options
from rrcdata.scoring.conditions import without_conditions
from rrcdata.scoring.protocol import Protocol

_HOMES = {
    "iou": "iou:IOU",
    "ic15": "iou:IC15",
    "e2e": "iou:END_TO_END",
    "word-spotting": "iou:WORD_SPOTTING",
    "ic13": "deteval:IC13",
    "deteval": "deteval:DETEVAL",
    "wolf": "deteval:WOLF",
    "ic03": "deteval:IC03",
    "words": "crops:WORDS",
    "parseq": "parseq:PARSEQ",
    "cer": "texts:CER",
    "wer": "texts:WER",
    "bag-of-words": "texts:BAG_OF_WORDS",
    "lsvt": "multilingual:LSVT",
    "lsvt-e2e": "multilingual:LSVT_END_TO_END",
    "mlt": "multilingual:MLT",
    "mlt-joint": "multilingual:MLT_JOINT",
    "mlt-e2e": "multilingual:MLT_END_TO_END",
    "mlt-script": "crops:MLT_SCRIPT",
    "rctw": "rctw:DETECTION",
    "rctw-e2e": "rctw:END_TO_END",
    "cocotext": "iou:COCO_TEXT",
    "totaltext": "totaltext:DETEVAL",
    "totaltext-pascal": "totaltext:PASCAL",
    "hiertext": "hiertext:HIERTEXT",
    "pixels": "pixels:PIXELS",
    "atoms": "atoms:ATOMS",
    "video-tracking": "video:TRACKING",
    "video-e2e": "video:END_TO_END",
    "tiou": "tiou:TIOU",
    "tedeval": "tedeval:TEDEVAL",
    "cleval": "cleval:CLEVAL",
}
PROTOCOLS: Catalogue[Protocol[Any]] = Catalogue("rrcdata.scoring.protocols", _HOMES)


def resolve_protocol(spec: str) -> tuple[Protocol[Any], Any]:
    protocol = look_up(spec, PROTOCOLS, "protocol")
    options = parse_options(without_conditions(spec, protocol.options.model_fields), protocol.options)
    if protocol.name == "ic15":  # a mere other name, so both give one signature
        protocol = PROTOCOLS["iou"]
    return protocol, options
