"""The video tasks: a flat zip of res_Video_A_B_C.xml and, for end-to-end, a .txt file with each."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path

from rrcdata.core.codes import PACK_MENDS, Severity
from rrcdata.core.findings import Log, Place, RrcdataError, excerpt
from rrcdata.core.ids import Suggester
from rrcdata.core.options import Options
from rrcdata.core.tracks import video_of
from rrcdata.core.transcriptions import track_answer
from rrcdata.formats.icdar.video_writer import first_filler
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.submissions import video_packing
from rrcdata.submissions.extents import check_extents
from rrcdata.submissions.portal_files import portal_lines
from rrcdata.submissions.shared_checks import Outline, quadrilaterals
from rrcdata.submissions.task import Known, Task
from rrcdata.submissions.video_packing import DOCUMENTS, FLAT, TEXTS, frame_key, is_flat, video_key
from rrcdata.submissions.video_schema import checked_root, is_integer
from rrcdata.submissions.zip_entries import Entry, entries_of, passing_over, result_entries

_TEXT_LINE = re.compile('"([0-9]+)","(.*)"')
_NEEDS_AN_OBJECT = "The tracking script stops at that. Give every video results with at least one object."
Entries = dict[str, Entry]  # by the first number of their videos, which is all that the script keeps of a name
Tracks = dict[str, Place]  # where each is first seen, by its ID as the file spells it


def _check(path: Path, known: Known | None, options: Options, log: Log, *, with_texts: bool) -> None:
    entries = entries_of(path, (".xml", ".txt"), log)
    sort_entries = _e2e_entries if with_texts else _tracking_entries
    documents, text_files = sort_entries(entries, path, log)
    _check_missing(documents, path, known, log, with_texts=with_texts)
    videos = _true_videos(documents, known, log) if known is not None else {}
    for number, entry in documents.items():
        try:
            root = checked_root(entry.read(), entry.where, log)
        except RrcdataError as error:
            log.extend(error.findings)
            continue
        tracks = _tracks_of(root, entry.where, log)
        if with_texts:
            tracks = _with_a_text(tracks, entry, text_files.get(number), log)
        elif root.find("frame") is not None and not tracks:  # without a frame, it has broken the schema
            cause = "the video has no object"
            log.add("rejected-record", Place(entry.where), cause=cause, cure=_NEEDS_AN_OBJECT)
        _check_ids(tracks, log)
        _check_frames(root, entry, tracks, videos.get(number), known or {}, log)


def _tracking_entries(entries: list[Entry], path: Path, log: Log) -> tuple[Entries, Entries]:
    """The XML files, and no .txt files."""
    if texts := [Place(entry.where) for entry in entries if TEXTS.key_in(entry.name)]:
        log.add("stray-entry", *texts, cause="a .txt file, which only video-e2e takes")
    others = [entry for entry in entries if not TEXTS.key_in(entry.name)]
    return _by_number(list(result_entries(others, path, DOCUMENTS, video_key, log).values()), log), {}


def _e2e_entries(entries: list[Entry], path: Path, log: Log) -> tuple[Entries, Entries]:
    """The XML files and the .txt files. This script never opens a misnamed one."""

    def is_text(entry: Entry) -> bool:
        return bool(TEXTS.key_in(entry.name)) or entry.name.lower().endswith(".txt")

    with passing_over(log) as mild:
        documents = result_entries([entry for entry in entries if not is_text(entry)], path, DOCUMENTS, video_key, mild)
        texts = result_entries(list(filter(is_text, entries)), path, TEXTS, video_key, mild)
    return (
        _by_number([entry for entry in documents.values() if DOCUMENTS.key_in(entry.name)], log),
        _by_number([entry for entry in texts.values() if TEXTS.key_in(entry.name)], log),
    )


def _by_number(entries: list[Entry], log: Log) -> Entries:
    chosen: Entries = {}
    for entry in entries:
        number = _first_number(entry.name)
        if number in chosen:
            cause = "the script tells videos apart by their first number, so a later entry silently replaces this one"
            log.add("shadowed", Place(chosen[number].where, detail=f"replaced by {entry.name}"), cause=cause)
        chosen[number] = entry
    return chosen


def _first_number(name: str) -> str:
    return video_key(name).partition("_")[0]


def _check_missing(documents: Entries, path: Path, known: Known | None, log: Log, *, with_texts: bool) -> None:
    severity: Severity = "warning" if with_texts else "error"
    cure = "That scores 0." if with_texts else _NEEDS_AN_OBJECT
    if known is None and not documents:
        log.add("no-predictions", Place(str(path)), cause="the zip holds no results", cure=cure, severity=severity)
    frames = Counter(video_of(picture.id) or picture.id for picture in (known or {}).values())
    for video, count in frames.items():
        if _first_number(video) not in documents:
            place = Place(image=video, detail=DOCUMENTS.name(video_key(video)))
            cause = "of a video without results"
            log.add("no-predictions", place, count=count, cause=cause, cure=cure, severity=severity)


def _true_videos(documents: Entries, known: Known, log: Log) -> dict[str, str]:
    """For each document, the video of the truth that the script holds it against."""
    videos = list(dict.fromkeys(filter(None, map(video_of, known))))
    by_number = {_first_number(video): video for video in videos}
    suggest = Suggester([DOCUMENTS.name(video) for video in videos if _first_number(video) not in documents] or videos)
    for number, entry in documents.items():
        if number not in by_number:
            place = Place(entry.where, detail=suggest.hint(entry.name))
            log.add("unknown-picture", place, cause="the video is not in the ground truth")
        elif video_key(entry.name) in videos:
            by_number[number] = video_key(entry.name)
        else:
            log.add("odd-name", Place(entry.where, detail=f"usually {DOCUMENTS.name(by_number[number])}"))
    return by_number


def _tracks_of(root: xml.Element, where: str, log: Log) -> Tracks:
    if first_filler(root) < float("inf"):
        cause = "the file says that IDs in it are fillers, and the portal would score them as tracks"
        log.add("no-track", Place(where), cause=cause, cure="Submit a tracker's results.", severity="warning")
    tracks: Tracks = {}
    for frame in root.iterchildren("frame"):
        seen = set()
        for item in frame.iterfind("object[@ID]"):
            track = item.get("ID")
            place = Place(where, item.sourceline, _frame_id(where, frame), detail=f"track {track}")
            if track in seen:
                log.add("repeated-track", place)
            seen.add(track)
            tracks.setdefault(track, place)
    return tracks


def _frame_id(where: str, frame: xml.Element) -> str:
    return f"Video_{video_key(where)}/{frame.get('ID', '')}"


def _with_a_text(tracks: Tracks, document: Entry, text_file: Entry | None, log: Log) -> Tracks:
    """Check a video's .txt file, and return the tracks that it answers. The script ignores the others."""
    if text_file is None:
        place = Place(document.where, detail=TEXTS.name(video_key(document.name)))
        cure = 'Add it, with a line "ID","text" for each track.'
        log.add("rejected-record", place, cause="the video's .txt file is missing", cure=cure)
        return tracks
    answered: Tracks = {}
    for line in portal_lines(text_file.where, text_file.read(), log):
        if not (match := _TEXT_LINE.fullmatch(line.text)):
            log.add("rejected-line", line.quoted(), cause='the line is not of the form "7","text"')
            continue
        track, text = match.groups()
        if track in answered:
            log.add("rejected-line", line.quoted(), cause="the track has an earlier line", cure="Keep one of the two.")
        elif track not in tracks:
            log.add("rejected-line", line.quoted(), cause="the XML file has no object with this ID")
        else:
            answered[track] = tracks[track]
        if track_answer(text) != text.upper():
            cause = "the text can match no truth, since the script cleans the truth and not the answer"
            log.add("uncleaned-answer", replace(line.place(), detail=excerpt(text)), cause=cause)
    if textless := [place for track, place in tracks.items() if track not in answered]:
        log.add("textless-tracks", *textless)
    return answered


def _check_ids(tracks: Tracks, log: Log) -> None:
    """The script turns an ID into a float, and then looks for the track under that number."""
    for track, place in tracks.items():
        if is_integer(track) and (f"{float(track):.0f}" != track or track == "-0"):
            cause = "the script stops at an ID with a zero, a plus or a blank before it, or with too many digits"
            log.add("rejected-record", place, cause=cause)


def _check_frames(root: xml.Element, entry: Entry, tracks: Tracks, video: str | None, known: Known, log: Log) -> None:
    """The objects of these tracks, held against the truth's video if there is one."""
    frames: dict[str, Place] = {}
    outlines: list[Outline] = []
    for frame in root.iterchildren("frame"):
        number = frame.get("ID", "")
        place = Place(entry.where, frame.sourceline, _frame_id(entry.where, frame))
        if number in frames:
            cause = "a later <frame> with the same ID silently replaces this one"
            log.add("shadowed", frames[number], cause=cause, cure="Put a frame's objects in one <frame>.")
        frames[number] = place
        key = f"{video}/{number}"
        objects = [item for item in frame.iterchildren("object") if item.get("ID") in tracks]
        if objects and video and is_integer(number) and key not in known:
            cure = "The script stops there. The truth counts its frames from 1, and has no zeros before the numbers."
            log.add("unknown-picture", place, cause="the frame has objects, and is not in the ground truth", cure=cure)
        outlines += filter(None, (_outline(item, place, key, log) for item in objects))
    shapes = quadrilaterals(outlines)
    for outline in compress(outlines, is_flat(shapes)):
        log.add("zero-area", outline.place, cause=FLAT, cure=PACK_MENDS, severity="error")
    check_extents(shapes, outlines, known, log)


def _outline(item: xml.Element, frame: Place, key: str, log: Log) -> Outline | None:
    """None if the schema rejects its points."""
    place = replace(frame, line=item.sourceline)
    numbers = [point.get(axis, "") for point in item.iterchildren("Point") for axis in "xy"]
    if len(numbers) < 8 or not all(map(is_integer, numbers)):
        return None
    if len(numbers) > 8:
        cause = "the outline has over four points, and the script takes only the first four"
        log.add("lost-shape", place, cause=cause, cure="Give four corners that enclose the whole word.")
    return Outline(list(map(float, numbers[:8])), place, key)


def _task(name: str, summary: str, example: str, *, with_texts: bool) -> Task:
    return Task(
        name=name,
        summary=summary,
        example=example,
        verified="what one public copy of the portal's script, edited by its owner, accepts and rejects",
        suffix=".zip",
        key=frame_key,
        track_texts=with_texts,
        keyed=partial(video_packing.keyed, fills_in=with_texts),
        check=partial(_check, with_texts=with_texts),
        pack=partial(video_packing.pack, name=name, with_texts=with_texts),
    )


TASKS = [
    _task(
        "video-tracking",
        "Text in Videos, tracking: a zip of files such as res_Video_1_2_3.xml",
        '<Frames><frame ID="1"><object ID="7"><Point x="38" y="43"/>...',
        with_texts=False,
    ),
    _task(
        "video-e2e",
        "Text in Videos, end to end: a zip of pairs such as res_Video_1_2_3.xml and res_Video_1_2_3.txt",
        '"7","EXIT"',
        with_texts=True,
    ),
]
