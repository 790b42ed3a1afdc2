"""Words with a colour for each letter, and the masks of two imaginary methods of segmentation."""

from PIL import Image, ImageDraw, ImageFont

from rrcdata.tools.demo.signs import Files, encoded

_SIZE = (320, 100)


def mask_files() -> Files:
    files: Files = {}
    for number, word in enumerate(["Tin", "Mill", "Quay"], 1):
        bitmap = Image.new("RGB", _SIZE, "white")
        mask = Image.new("1", _SIZE)
        letters = [_pixels(letter, position) for position, letter in enumerate(word)]
        rows = []
        for position, (letter, pixels) in enumerate(zip(word, letters, strict=True)):
            colour = (60 * position, 90, 200 - 50 * position)
            bitmap.paste(colour, mask=pixels)
            mask.paste(1, mask=pixels)
            rows.append(_row(letter, colour, pixels))
        files[f"chars/{number}_GT.bmp"] = encoded(bitmap, "BMP")
        files[f"chars/{number}_GT.txt"] = "".join(rows)
        ImageDraw.Draw(mask).rectangle((300, 80, 303, 83), 1)  # both methods see a speck
        files[f"masks/res_{number}.png"] = encoded(mask, "PNG")
        mask.paste(0, mask=letters[-1])  # and the second misses the last letter
        files[f"masks_b/res_{number}.png"] = encoded(mask, "PNG")
    return files


def _pixels(letter: str, position: int) -> Image.Image:
    """From Pillow's bitmap font, since each version of FreeType would give other counts of pixels."""
    glyph = Image.new("1", (8, 12))
    ImageDraw.Draw(glyph).text((0, 0), letter, 1, ImageFont.load_default_imagefont())
    pixels = Image.new("1", _SIZE)
    pixels.paste(glyph.resize((56, 84)), (20 + 70 * position, 4))
    return pixels


def _row(letter: str, colour: tuple[int, int, int], pixels: Image.Image) -> str:
    """The letter's colour, centre, box and text."""
    left, top, right, bottom = pixels.getbbox() or (0, 0, 1, 1)
    numbers = [*colour, (left + right) // 2, (top + bottom) // 2, left, top, right - 1, bottom - 1]
    return f'{" ".join(map(str, numbers))} "{letter}"\n'
