"""Two videos of signs that drift through a few frames, and the results of an imaginary tracker."""

from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from rrcdata.tools.demo.signs import Files, Outline, encoded


class _Track(NamedTuple):
    id: int
    text: str
    left: int  # before the first frame
    top: int

    @property
    def is_readable(self) -> bool:
        return "#" not in self.text


_FRAMES = range(1, 7)
_VIDEOS = {
    "Video_1_1_1": [_Track(1, "OPEN", 20, 30), _Track(2, "BAKERY", 90, 110)],
    "Video_2_1_1": [_Track(1, "EXIT", 150, 20), _Track(2, "SALE", 30, 70), _Track(3, "##DONT#CARE##", 60, 130)],
}


def video_files() -> Files:
    font = ImageFont.load_default(28)
    files: Files = {}
    for video, tracks in _VIDEOS.items():
        truth = dict.fromkeys(_FRAMES, "")
        results = dict.fromkeys(_FRAMES, "")
        answers = {}
        for frame in _FRAMES:
            image = Image.new("RGB", (320, 180), "#3d5a6c")
            for track in tracks:
                shown = track.text if track.is_readable else "~~~"
                left = track.left + 8 * frame
                right = left + round(font.getlength(shown))
                bottom = track.top + 34
                ImageDraw.Draw(image).text((left, track.top), shown, "white", font)
                # The truth lists its corners crosswise, as the released files do.
                crosswise = [(left, track.top), (left, bottom), (right, track.top), (right, bottom)]
                truth[frame] += _element(f'ID="{track.id}" Transcription="{track.text}"', crosswise)
                if track.is_readable:
                    found_id = _found_id(track, frame)
                    ring = [(left + 2, track.top + 2), (right, track.top + 2), (right, bottom), (left + 2, bottom)]
                    results[frame] += _element(f'ID="{found_id}"', ring)
                    answers[found_id] = track.text.replace("SALE", "SAFE")
            files[f"video_frames/{video}/{frame}.jpg"] = encoded(image, "JPEG", quality=92)
        words = {track.id: track.text for track in tracks if track.is_readable}
        files |= _label_files(f"video_gt/{video}_GT", truth, words)
        files |= _label_files(f"video_pred/res_{video}", results, answers)
    return files


def _found_id(track: _Track, frame: int) -> int:
    """The tracker loses one sign halfway, and takes it for a new one."""
    return 9 if track.text == "BAKERY" and frame >= 4 else track.id


def _element(attributes: str, corners: Outline) -> str:
    points = "".join(f'<Point x="{x}" y="{y}"/>' for x, y in corners)
    return f"<object {attributes}>{points}</object>"


def _label_files(stem: str, objects_by_frame: dict[int, str], texts: dict[int, str]) -> Files:
    frames = "".join(f'  <frame ID="{frame}">{objects}</frame>\n' for frame, objects in objects_by_frame.items())
    return {
        f"{stem}.xml": f"<Frames>\n{frames}</Frames>\n",
        f"{stem}.txt": "".join(f'"{track}","{text}"\n' for track, text in texts.items()),
    }
