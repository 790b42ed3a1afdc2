"""A few pictures with a case of everything that the page filters and sorts by."""

from PIL import Image

from rrcdata import Dataset, Sample
from tests.helpers import box, picture

SIZE = (1600, 900)  # of "shops"
TINY = (1400, 800, 1430, 808)  # its missed word, which alone is red
TRUTH = Dataset(
    [
        Sample("tower", [box(20, 20, 120, 60, "出口", script="Chinese")], split="val"),
        Sample(
            "shops",
            [
                box(100, 100, 400, 200, "OPEN", script="Latin"),
                box(600, 400, 900, 440, "BAKERY", script="Latin"),
                box(*TINY, "exit", script="Latin"),
                box(100, 700, 200, 750, ignore=True),
            ],
            split="test",
        ),
        Sample("img_10", [box(10, 10, 60, 30, "Café", script="Latin"), box(80, 10, 190, 30, "Straße")], split="test"),
        Sample("img_2", [], split="val"),
    ]
)
FOUND = Dataset(
    [
        Sample("tower", [box(20, 20, 120, 60, "出口", confidence=0.8)]),
        Sample(
            "shops",
            [
                box(100, 100, 400, 200, "OPEN", confidence=0.9),
                box(605, 402, 905, 442, "BAKER7", confidence=0.6),
                box(1000, 100, 1200, 150, "ghost", confidence=0.3),
            ],
        ),
        Sample("img_10", [box(10, 10, 60, 30, "Café", confidence=0.7)]),
        Sample("img_2", []),
    ]
)


def draw_streets(folder):
    for name in ("tower", "img_10", "img_2"):
        picture(folder / f"{name}.png")
    shops = Image.new("RGB", SIZE, "white")
    shops.paste("red", TINY)
    shops.save(folder / "shops.jpg", quality=95)
    return folder


def numbered(count):
    """Pictures with one word each, and no files."""
    return Dataset(Sample(f"img_{number}", [box(10, 10, 90, 30, f"word {number}")]) for number in range(count))
