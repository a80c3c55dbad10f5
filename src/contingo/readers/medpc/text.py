"""A MED-PC file as sessions of headers and arrays, in its labelled or its stripped form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from string import ascii_uppercase

import numpy as np

from contingo.common.errors import InputError
from contingo.common.text import as_utf8
from contingo.readers.dates import date_readings
from contingo.readers.log import Log
from contingo.readers.medpc.numbers import array_by_rows, number, printed_arrays

LABELLED = re.compile(r"(?:^|[\r\n])\s*Start Date:.*?[\r\n]\s*(?:Box|Start Time|MSN):", re.I | re.S)
STRIPPED = re.compile(r"\s*(?:\d{1,4} *\n){6}(?:.*\n){4}(?: *\d{1,2} *\n){6}(?:.*\n){3}(?: *\d+ *\n){26}")
STRIPPED_HEADER_LINES = 19
LINE_END = re.compile(rb"\r\n|[\r\n]|\Z")
DETAILS = {"experiment": "experiment", "group": "group", "box": "box", "msn": "program", "file": "saved_as"}
HEADER_KEYS = {*DETAILS, "subject", "start date", "end date", "start time", "end time"}
END_MARK = -987.987


@dataclass
class _Printout:
    header: dict[str, str] = field(default_factory=dict)
    # Where each array's rows start and end in the file.
    places: dict[str, tuple[int, int]] = field(default_factory=dict)


def is_medpc(head: str) -> bool:
    return bool(LABELLED.search(head[:4000]) or STRIPPED.match("\n".join(head[:4000].splitlines())))


def read_medpc(content: bytes) -> list[Log]:
    """Each session of a file, with its arrays as they stand. A damaged session has only a note."""
    text = as_utf8(content)
    if not LABELLED.search(text[:4000].decode(errors="replace")):
        return list(_stripped_sessions(text))
    printouts = [_Printout()]
    open_array = None
    for start, end, key, value in _worded_lines(text):
        printout = printouts[-1]
        if open_array:
            printout.places[open_array] = (printout.places[open_array][0], start)
            open_array = None
        if key in HEADER_KEYS:
            if key in printout.header or printout.places:
                printouts.append(_Printout())
            printouts[-1].header[key] = value
        elif not value:
            if (open_array := key.upper()) in printout.places:
                raise InputError(
                    f"array {open_array} comes twice in one session. Restore the header between the two.",
                    line=_line_at(text, start),
                )
            printout.places[open_array] = (end, len(text))
    return [_labelled_session(text, printout) for printout in printouts if printout.header.keys() - {"file"}]


def _worded_lines(text: bytes) -> Iterator[tuple[int, int, str, str]]:
    """The header lines and variable names, found without visiting the rows of digits between them."""
    is_letter = (np.frombuffer(text, np.uint8) > ord(":")).tobytes()
    end = 0
    while (letter := is_letter.find(1, end)) >= 0:
        start = max(text.rfind(b"\n", end, letter) + 1, end)
        start = max(text.rfind(b"\r", start, letter) + 1, start)
        end = next(LINE_END.finditer(text, letter)).end()
        key, colon, value = text[start:end].decode(errors="replace").partition(":")
        key = key.strip().lower()
        if colon and (key in HEADER_KEYS or (len(key) == 1 and key.upper() in ascii_uppercase)):
            yield start, end, key, value.strip() if len(key) > 1 else value.split("\\")[0].strip()


def _line_at(text: bytes, position: int) -> int:
    return len(text[:position].splitlines()) + 1


def _labelled_session(text: bytes, printout: _Printout) -> Log:
    log = _from_header(printout.header)
    blocks = [_without_comments(text[start:end]) for start, end in printout.places.values()]
    if blocks and text[-1:] not in b"\r\n" and [*printout.places.values()][-1][1] == len(text):
        # A value that lost its last digits would pass for another time, or another code.
        words = blocks[-1][-100:].split()
        decimals = [len(word.replace(b",", b".").partition(b".")[2]) for word in words]
        if words and (decimals[-1] < max(decimals) or words[-1].endswith(b":") or len(words) == 1):
            blocks[-1] = blocks[-1].rstrip().removesuffix(words[-1])
            log.note("caution", "The file ends in the middle of a row, so the session may be incomplete.")
    arrays = printed_arrays(blocks)
    if arrays is None:
        arrays = []
        for (name, (start, _)), block in zip(printout.places.items(), blocks, strict=True):
            try:
                values, junk = (
                    (printed[0], []) if (printed := printed_arrays([block])) else array_by_rows(block)
                )
            except InputError as error:
                line = _line_at(text, start) + (error.line or 1) - 1
                log.note("dropped", f"line {line}: in array {name}, {error.problem}")
                return log
            if junk:
                log.note("dropped", f"Array {name} has junk after its values, such as {junk[0]!r:.40}.")
            arrays.append(values)
    log.arrays = dict(zip(printout.places, arrays, strict=True))
    return log


def _without_comments(block: bytes) -> bytes:
    """Also without the end mark and all after it, which is left over from the array's declaration."""
    if b"\\" in block:
        block = re.sub(rb"\\[^\r\n]*", b"", block)
    return re.split(rb"-987[.,]987", block, maxsplit=1)[0] if b"-" in block else block


def _from_header(header: dict[str, str]) -> Log:
    starts = date_readings(f"{header.get('start date', '')} {header.get('start time', '')}")
    ends = date_readings(f"{header.get('end date', header.get('start date'))} {header.get('end time', '')}")
    # Past midnight, an end with no date of its own lies on the next day.
    lengths = [
        length if (length := ends[order] - starts[order]) >= timedelta() else length % timedelta(days=1)
        for order in starts.keys() & ends.keys()
    ]
    timed = header.get("start time") and header.get("end time") and lengths
    return Log(
        # MED-PC writes 0 for a subject that was left blank.
        subject=None if header.get("subject", "") in ("", "0") else header["subject"],
        start_readings=starts,
        header_s=min(lengths).total_seconds() if timed else None,
        details={name: header[key] for key, name in DETAILS.items() if header.get(key)},
    )


def _stripped_sessions(text: bytes) -> Iterator[Log]:
    """One value a line: a header, the lengths of the 26 variables, then their values."""
    lines = [line.strip() for line in text.splitlines()]
    position = 0
    while position < len(lines):
        if not lines[position] or lines[position].startswith(b"\\"):
            position += 1
            continue
        first_value = position + STRIPPED_HEADER_LINES + len(ascii_uppercase)
        head = [line.decode(errors="replace") for line in lines[position:first_value]]
        if not STRIPPED.match("\n".join([*head, ""])) or max(map(len, head[-26:])) > 9:
            raise InputError(
                f"found {head[0]!r:.40} where a session's header should start. Copy the file again.",
                line=position + 1,
            )
        lengths = [int(length) for length in head[STRIPPED_HEADER_LINES:]]
        position = first_value + sum(lengths)
        numbers = [number(line) for line in lines[first_value:position]]
        if None in numbers or position > len(lines):
            raise InputError(
                f"{sum(lengths)} numbers should follow the header, but they stop here. Copy the file again.",
                line=first_value + [*numbers, None].index(None) + 1,
            )
        header = dict(zip(("subject", "experiment", "group", "box"), head[6:10], strict=True))
        header |= {"start date": "/".join(head[:3]), "end date": "/".join(head[3:6])}
        log = _from_header(header | {"start time": ":".join(head[10:13]), "end time": ":".join(head[13:16])})
        # The stripped form prints the noise of binary fractions.
        variables = np.split(np.round(np.array(numbers, dtype=float), 9), np.cumsum(lengths)[:-1])
        # A variable of one value is a counter or a setting.
        log.arrays = {
            name: values[np.logical_and.accumulate(values != END_MARK) & (len(values) > 1)]
            for name, values in zip(ascii_uppercase, variables, strict=True)
        }
        yield log
