"""Where a table starts, under whatever titles and notes, and what separates its cells."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence

from contingo.common.errors import InputError
from contingo.common.text import plain_name
from contingo.readers.options import MOST_COLUMNS

HEADER_SEARCH_LINES = 500
SEPARATORS = ("\t", ";", ",", "|", " ")
NUMERIC = re.compile(r"[+-]?[.,]?\d[\d.,:/ -]*(?:[eE][+-]?\d+)?")
COMMA_NUMBER = re.compile(r"[+-]?\d+(?:,\d+)?")

Rows = Sequence[Sequence[str]]


def split_lines(lines: Sequence[str], separator: str) -> list[list[str]]:
    """Each line by itself, so that a stray quote in a title cannot swallow the header."""
    try:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines)
        return [[cell.strip() for cell in row] for row in rows]
    except csv.Error as error:
        raise InputError(f"this is not a table ({error}). Save it as CSV.") from None


def expected_count(row: Sequence[str], expected: Collection[str]) -> int:
    return len({plain_name(cell) for cell in row if cell and not cell[0].isdigit()}.intersection(expected))


def choose_separator(lines: Sequence[str], expected: Collection[str], decimal: str | None) -> str:
    """The one that reveals the expected names, or else cuts most lines into the same number of cells."""
    lines = [line for line in lines if line.strip()]
    numbers = len(lines) > 1 and all(COMMA_NUMBER.fullmatch(line.strip()) for line in lines[1:])
    if numbers and (decimal == "," or "," not in lines[0]):
        return ";"  # One column, with decimal commas.
    scores = {}
    for separator in SEPARATORS:
        if not any(separator in line for line in lines):
            continue
        rows = split_lines(lines, separator)
        width, count = Counter(map(len, rows)).most_common(1)[0]
        names = max(expected_count(row, expected) for row in rows)
        if separator == " " and 2 * sum(
            any(map(NUMERIC.fullmatch, row)) and len(row) == width for row in rows
        ) < len(rows):
            continue  # Prose, or names with spaces in them.
        if width > 1 or names > 1:
            # Commas and spaces also occur inside cells, so the others win unless they do much worse.
            weight = {",": 0.9, " ": 0.5}.get(separator, 1)
            scores[separator] = (names > 1 and (separator != " " or width > 1), count * weight * (width > 1))
    if " " in scores and len(scores) > 1:
        del scores[" "]
    return max(scores, key=lambda separator: scores[separator], default=",")


def find_header(rows: Rows, expected: Collection[str]) -> tuple[int, list[str], bool]:
    """The row at which the table starts, its column names, and whether that row is a header."""
    if (width := max(map(len, rows), default=0)) > MOST_COLUMNS:
        raise InputError(f"a table may have {MOST_COLUMNS:,} columns, and this has {width:,}.")
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise InputError("the file is empty. Copy it again, or remove it.")
    # Alone in its row, a cell that starts with a digit is a number with a slip in it, and no heading.
    words = [
        sum(
            bool(cell) and not (NUMERIC.fullmatch(cell) or (len(row) == 1 and cell[0].isdigit()))
            for cell in row
        )
        for row in rows
    ]
    known = [expected_count(row, expected) for row in rows]
    usual = Counter(count for count in filled if count).most_common(1)[0][0]
    first_data = next((i for i, count in enumerate(filled) if count > words[i] and count >= usual), len(rows))
    candidates = [
        index
        for index in range(len(rows))
        if known[index] > 1
        or (words[index] and filled[index] * 2 > usual and index < first_data + known[index])
    ]
    if not candidates:
        start = first_data if first_data < len(rows) else next(i for i, count in enumerate(filled) if count)
        return start, [f"column {number + 1}" for number in range(width)], False
    # In a single column, the title is the line further from the numbers.
    start = max(
        candidates,
        key=lambda i: (
            known[i] * (known[i] > 1),
            words[i] + known[i],
            i * (usual == 1 and first_data < len(rows)),
        ),
    )
    names = [cell or f"column {number + 1}" for number, cell in enumerate(rows[start])]
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1 and plain_name(name) in expected:
            raise InputError(f"two columns are named {name!r}. Rename one.", line=start + 1)
        names[index] = name if seen[name] == 1 else f"{name} (column {index + 1})"
    return start, names, True
