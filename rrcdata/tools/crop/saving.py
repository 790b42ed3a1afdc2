"""Where crops wait until they are written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from rrcdata.core.places import PictureFile
from rrcdata.files.stores import Folder, Pack


@contextmanager
def saving_in(scratch: Path, *, packed: bool) -> Iterator[Callable[[bytes], PictureFile]]:
    """Yield what saves a crop. It can be read once the block has ended.

    A crop that will be a file of its own waits as one, and is only renamed. The others are `packed` into one file,
    since millions of small ones are slow to make and to remove, and may be more than a disk can have.
    """
    if packed:
        pack = Pack.at(scratch / "crops")
        with open(pack.root, "xb") as file:
            yield lambda png: pack.append(file, png)
        return
    folder = Folder.at(scratch, embedded=True)
    numbers = count()

    def save(png: bytes) -> PictureFile:
        name = f"{next(numbers)}.png"
        with open(folder.path(name), "xb") as file:
            file.write(png)
        return PictureFile(folder, name)

    yield save
