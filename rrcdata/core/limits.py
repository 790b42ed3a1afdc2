"""Limits on input. Each is far above real use; past one, the input is refused by name."""

MIB = 1 << 20

ENTRIES = 20_000_000  # files in one zip
FILE_BYTES = 8192 * MIB  # one label file or picture
UNPACKED_BYTES = 16384 * MIB  # all the label files of one zip
PACKING_RATIO = 200  # unpacked over packed size of label files; real ones stay below 30
PACKING_GRACE = 16 * MIB  # below this size any ratio is harmless
LINE_LENGTH = 16_000_000  # characters; PaddleOCR keeps a whole page on one line
TEXT_LENGTH = 100_000  # characters in one transcription
NESTING = 64  # levels of JSON kept in `extra`
POINTS = 20_000  # per region; traced contours have a few thousand
COORDINATE = 1e12  # in either direction
ALIGNED_PAIRS = 500_000**2  # the lengths of a picture's true and predicted texts, multiplied
PIXELS = 170_000_000  # per picture
PAGE_ROWS = 1_000_000  # pictures and regions in one HTML file; past it, the file lists only the first
LISTED_PLACES = 100_000  # of one finding in the viewer, which says so if there are more
TABLED_PLACES = 1_000  # the same for those that have no picture, and stand in its summary

# These bound memory, and change no result.
BATCH_PICTURES = 1 << 15
BATCH_REGIONS = 1 << 16  # a batch ends with the picture that reaches this
JSON_PART_BYTES = 2 * MIB  # of a long object of pictures, parsed at once
INDEXED_PICTURES = 1 << 17  # among more files than this, only those that some row needs are indexed by name
SPOOL_BYTES = 32 * MIB  # of batches that wait in memory; the rest wait in a temporary file
