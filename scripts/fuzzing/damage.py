"""Small random changes to a file, of the kinds that get past a parser's first checks."""

import re

from hypothesis import strategies as st

TOKEN = re.compile(rb'"(?:[^"\\\n]|\\.)*"|-?[\d.]+|\w+|\[[^\[\]]*\]|\{[^{}]*\}|.', re.DOTALL)
ODD = [b"", b" ", b"\n", b"\r", b"\t", b"9" * 5000]
for group in (
    b'null true [] {} [[]] [[1]] [null] [1,2,3] {"a":1} "" "x" "1" "\\ud800" "../a" "a\\u0000"',
    b"0 -1 0.5 1e308 1e999 NaN -0 1e-320 99999999999999999999999 2147483648",
    b'### #### , ,, ; " \\ < > &a; \xff \0 \xef\xbb\xbf \xd9\xa3 \xc2\xb2',
):
    ODD += group.split()
ODD += [b"[" * depth + b"]" * depth for depth in (900, 5000, 50_000)]  # each Python runs out of stack elsewhere
EDITS = st.lists(
    st.tuples(st.randoms(use_true_random=True), st.sampled_from(["replace"] * 5 + ["insert", "copy", "cut"])),
    min_size=1,
    max_size=3,
)


def damaged(data, edits):
    return overwritten(data, edits) if b"\0" in data else rewritten(data, edits)


def overwritten(data, edits):
    """A binary file states the size of each part, so only edits that keep its length get far."""
    changed = bytearray(data)
    used = [at for at in range(len(data)) if any(data[max(at - 3, 0) : at + 1])]  # a database is mostly empty
    for random, how in edits:
        at = random.choice(used)
        changed[at] = random.choice([random.randrange(20), random.randrange(256), 255])
        if how == "cut":
            return bytes(changed[:at])
    return bytes(changed)


def rewritten(data, edits):
    """A text is edited token by token, and mostly at its values, so that much of its syntax survives."""
    tokens = TOKEN.findall(data)
    for random, how in edits:
        values = [i for i, token in enumerate(tokens) if len(token) > 1 or token.isalnum()]
        at = random.choice(values) if values and random.random() < 0.8 else random.randrange(len(tokens) + 1)
        if how == "cut":
            del tokens[at : at + random.choice([1, 3, len(tokens)])]
        elif how == "insert":
            tokens.insert(at, random.choice(ODD))
        else:
            choices = tokens if how == "copy" and tokens else ODD
            tokens[at : at + 1] = [random.choice(choices)]  # a slice, since `at` may be the end
    return b"".join(tokens)
