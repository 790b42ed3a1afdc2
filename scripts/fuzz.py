"""Damage every kind of input, and report whatever comes out that is not an RrcdataError.

    python scripts/fuzz.py [EXAMPLES_PER_TARGET] [SEED] [NAME...]

A name is that of a format or a task, or one of lexicon, charset, ids, manifest, option, picture and zip.
It needs the extra `test`. Each find belongs in tests/files/test_hostile_input.py.
"""

import faulthandler
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

from fuzzing.damage import EDITS, damaged
from fuzzing.targets import targets
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import rrcdata
from rrcdata.core.ids import PICTURE_SUFFIXES

PACKAGE = Path(rrcdata.__file__).parent
PATIENCE = 60  # seconds; a file that takes longer ends the run, which then shows where it was stuck


def use_files(target, files):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:  # Windows keeps what is still open
        for name, data in files.items():
            path = Path(scratch, "in", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        target.use(Path(scratch, "in"), Path(scratch, "out"))


def place_of(error):
    """The last line of rrcdata that the error passed."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(PACKAGE)]
    last = (own or frames)[-1]
    return f"{Path(last.filename).name}:{last.lineno} {type(error).__name__}"


def fuzz(target, count, start, finds):
    # Pictures have targets of their own, and LMDB's lock file is not read.
    victims = [name for name in target.files if not name.endswith((*PICTURE_SUFFIXES, "lock.mdb"))]

    @seed(start)
    @settings(
        max_examples=count,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.sampled_from(victims or list(target.files)), EDITS)
    def attempt(victim, edits):
        changed = damaged(target.files[victim], edits)
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        try:
            use_files(target, target.files | {victim: changed})
        except rrcdata.RrcdataError:
            pass
        except Exception as error:
            if (place := place_of(error)) not in finds:
                finds.add(place)
                print(f"{target.name}: {place}: {str(error)[:120]!a}\n    {victim}: {changed[:600]!r}", flush=True)
        finally:
            faulthandler.cancel_dump_traceback_later()

    attempt()


def main(count=300, start=0, names=()):
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder:
        every = list(targets(Path(folder)))
    if unknown := set(names) - {target.name for target in every}:
        sys.exit(f"There is no target named {min(unknown)}.")
    chosen = [target for target in every if target.name in names or not names]
    finds = set()
    for target in chosen:
        fuzz(target, count, start, finds)
    print(f"{len(chosen)} targets, up to {count} damaged files each: {len(finds)} finds")
    return len(finds)


if __name__ == "__main__":
    sys.exit(min(main(*map(int, sys.argv[1:3]), names=sys.argv[3:]), 1))
