"""The table of protocols. A new protocol is one module, one line here and one test."""

from dataclasses import replace
from typing import Any

from rrcdata.core.options import look_up, parse_options
from rrcdata.scoring.protocol import Protocol
from rrcdata.scoring.protocols import cleval, crops, deteval, iou, multilingual, pixels, tedeval, tiou, totaltext

_LISTED: list[Protocol[Any]] = [
    iou.IOU,
    replace(iou.IOU, name="ic15", summary="another name for iou"),
    iou.END_TO_END,
    iou.WORD_SPOTTING,
    deteval.IC13,
    deteval.DETEVAL,
    deteval.WOLF,
    deteval.IC03,
    crops.WORDS,
    multilingual.LSVT,
    multilingual.LSVT_END_TO_END,
    multilingual.MLT,
    multilingual.MLT_JOINT,
    multilingual.MLT_END_TO_END,
    crops.MLT_SCRIPT,
    iou.COCO_TEXT,
    totaltext.DETEVAL,
    totaltext.PASCAL,
    pixels.PIXELS,
    tiou.TIOU,
    tedeval.TEDEVAL,
    cleval.CLEVAL,
]
PROTOCOLS = {protocol.name: protocol for protocol in _LISTED}


def resolve_protocol(spec: str) -> tuple[Protocol[Any], Any]:
    protocol = look_up(spec, PROTOCOLS, "protocol")
    return iou.IOU if protocol.name == "ic15" else protocol, parse_options(spec, protocol.options)
