"""A plain cursor copy of an LMDB, which checks nothing.

python scripts/benchmarking/lmdb_peer.py SOURCE DESTINATION [MIN_LENGTH]

With MIN_LENGTH, it leaves out the crops with shorter texts and numbers the others anew, as `rrcdata filter` does.
"""

import sys

import lmdb


def copy(source, destination):
    for key, value in source.cursor():
        destination.put(key, value)


def copy_long_words(source, destination, min_length):
    kept = 0
    labels = source.cursor()
    labels.set_range(b"label-")
    for (_, picture), (key, text) in zip(source.cursor(), labels, strict=False):
        if key.startswith(b"label-") and len(text.decode()) >= min_length:
            kept += 1
            destination.put(b"image-%09d" % kept, picture)
            destination.put(b"label-%09d" % kept, text)
    destination.put(b"num-samples", b"%d" % kept)


def main(source, destination, min_length=None):
    with (
        lmdb.open(source, readonly=True, lock=False) as old,
        lmdb.open(destination, map_size=1 << 36, lock=False, sync=False) as new,
        old.begin() as reading,
        new.begin(write=True) as writing,
    ):
        if min_length is None:
            copy(reading, writing)
        else:
            copy_long_words(reading, writing, int(min_length))


if __name__ == "__main__":
    main(*sys.argv[1:])
