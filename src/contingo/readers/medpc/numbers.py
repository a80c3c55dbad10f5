"""The rows of MED-PC's arrays as numbers."""

import re
from collections.abc import Sequence

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.errors import InputError

NUMBER = re.compile(rb"[+-]?\d+(?:[.,]\d*)?(?:[eE][+-]?\d{1,2})?")
# A printed value: a space, up to eight digits, the point, three digits, and the space after it.
WIDTH, POINT = 14, 9


def number(text: bytes) -> float | None:
    return float(text.replace(b",", b".")) if len(text) < 50 and NUMBER.fullmatch(text) else None


def printed_arrays(blocks: Sequence[bytes]) -> list[Floats] | None:
    """All of a session's arrays at once, if they are just as MED-PC prints them. Otherwise None."""
    text = b"".join([b" " * POINT, *blocks, b" " * WIDTH])
    if b"\t" in text:
        return None
    letters = np.frombuffer(text, np.uint8)
    points = np.flatnonzero(letters == ord("," if b"," in text else "."))
    inked = letters > ord(" ")
    if np.count_nonzero(inked[1:] > inked[:-1]) != len(points) + np.count_nonzero(letters == ord(":")):
        return None
    windows = np.ndarray(len(text) - WIDTH + 1, f"V{WIDTH}", text, strides=1)
    cells = windows[points - POINT].view(np.uint8).reshape(-1, WIDTH).T.copy()
    digits = cells - ord("0")
    is_digit, is_blank = digits < 10, cells <= ord(" ")
    if not (
        is_blank[[0, -1]].all()
        and is_digit[[POINT - 1, -4, -3, -2]].all()
        and (is_blank[: POINT - 1] | (is_digit[: POINT - 1] & is_digit[1:POINT])).all()
    ):
        return None
    digits *= is_digit
    thousandths = np.zeros(len(points))
    for place in (*range(1, POINT), -4, -3, -2):
        thousandths *= 10
        thousandths += digits[place]
    ends = np.searchsorted(points, POINT + np.cumsum([len(block) for block in blocks])).tolist()
    values = thousandths / 1000
    arrays = [values[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return arrays if all(map(_ends_where_expected, blocks, arrays)) else None


def _ends_where_expected(block: bytes, values: Floats) -> bool:
    """Whether the last row's index agrees with the number of values before it."""
    if (colon := block.rfind(b":")) < 0:
        return not len(values)
    index = block[max(colon - 12, 0) : colon].split()[-1:]
    return index == [b"%d" % (len(values) - len(block[colon + 1 :].split()))]


def array_by_rows(block: bytes) -> tuple[Floats, list[str]]:
    """One array in any spacing, and the junk found after its rows. Errors count lines within the block."""
    values: list[float] = []
    junk = []
    for line, row in enumerate(block.splitlines(), 1):
        index, colon, rest = row.partition(b":")
        if not colon or not index.strip().isdigit():
            junk += [row.strip()] if row.strip(b" \t,;\x1a") else []
            continue
        if index.strip().lstrip(b"0") != str(len(values) or "").encode():
            raise InputError(
                f"this row starts at element {index.strip().decode():.20}, but {len(values)} values come "
                "before it. A value above is damaged or missing: copy the file from the rig again.",
                line=line,
            )
        # MED-PC sets values apart with spaces. What follows a tab after those is junk, even if it has digits.
        if spaced := re.match(rb"( +[^\s][^\t]*)\t\s*(\S.*)", rest):
            rest = spaced[1]
            junk.append(spaced[2])
        words = rest.split()
        for position, word in enumerate(words):
            if (value := number(word.rstrip(b",;"))) is None:
                junk.append(b" ".join(words[position:]))
                break
            values.append(value)
    return np.array(values), [text.decode(errors="replace") for text in junk]
