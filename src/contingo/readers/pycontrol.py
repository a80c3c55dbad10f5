"""pyControl's logs: lettered lines before version 2, and a table since."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from contingo.common.arrays import NO_TIMES
from contingo.common.errors import InputError
from contingo.common.text import as_utf8, plain_name
from contingo.readers.dates import date_readings
from contingo.readers.log import Log
from contingo.readers.tables.table import TextTable

LETTERED = re.compile(r"^I (?:Experiment name|Task name|Subject ID)\s*:", re.M | re.I)
# The names are printed as a Python dictionary, which is matched here and never evaluated.
NAME_AND_CODE = re.compile(r"""["']([^"']+)["']\s*:\s*(\d+)""")
COLUMNS = ("time", "type", "subtype", "content")


def read_lettered(content: bytes) -> list[Log]:
    lines = as_utf8(content).decode().splitlines(keepends=True)
    info, errors = {}, []
    names: dict[str, tuple[str, str]] = {}
    rows: list[tuple[float, str, str]] = []
    last_s = 0.0
    for number, line in enumerate(lines, 1):
        letter, _, rest = line.strip().replace("\t", " ").partition(" ")
        if letter == "I":
            key, _, value = rest.partition(":")
            if plain_name(key) in info and rows:
                raise InputError("a second session starts here. Keep one in each file.", line=number)
            info[plain_name(key)] = value.strip()
        elif letter in ("S", "E"):
            kind = "state" if letter == "S" else "event"
            names |= {code: (kind, name) for name, code in NAME_AND_CODE.findall(rest)}
        elif letter == "D":
            words = rest.split()
            if len(words) == 2 and words[0].isdecimal() and words[1] in names:
                rows.append((int(words[0]) / 1000, *names[words[1]]))
            elif number < len(lines):
                raise InputError(
                    f"found {line.strip()!r:.40}, not a time and a known code. Copy the file again.",
                    line=number,
                )
            else:
                errors.append("its last line is cut short")
        elif letter == "P" and (time := rest.partition(" ")[0]).isdecimal():
            last_s = int(time) / 1000
        elif letter == "!":
            errors.append(rest)
    return [_log(rows, info, errors, last_s, [name for _, name in names.values()])]


def is_pycontrol_table(table: TextTable) -> bool:
    second = table.find("subtype", "name")
    return bool(table.find("time") and second and table.find("content", "value") and table.find("type"))


def read_pycontrol_table(table: TextTable) -> list[Log]:
    """Release 2.0 has ``name`` and ``value`` where later ones have ``subtype`` and ``content``."""
    times = table.numbers(table.column("time"))
    kinds = table.text(table.column("type")).str.to_lowercase()
    subtypes, contents = (
        table.text(table.column(*names)) for names in (("subtype", "name"), ("content", "value"))
    )
    names = contents if table.find("content") else subtypes
    logged = kinds.is_in(["state", "event"]).fill_null(False)
    whole = logged & times.is_not_null() & names.is_not_null()
    info = dict(
        zip(*(each.filter(kinds == "info").fill_null("") for each in (subtypes, contents)), strict=True)
    )
    log = _log(
        zip(times.filter(whole), kinds.filter(whole), names.filter(whole), strict=True),
        {plain_name(key): value for key, value in info.items()},
        contents.filter(kinds == "error").drop_nulls(),
        float(times.fill_null(0).to_numpy().max(initial=0)),
    )
    if lost := (logged & ~whole).sum():
        log.note("dropped", f"{lost} states or events have no time or no name.")
    return [log]


def _log(
    rows: Iterable[tuple[float, str, str]],
    info: Mapping[str, str],
    errors: Iterable[str],
    last_s: float,
    declared: Iterable[str] = (),
) -> Log:
    """Entering a state is also the ``_off`` event of the state before it."""
    times: dict[str, list[float]] = defaultdict(list)
    state = None
    for time, kind, name in rows:
        times[name].append(time)
        if kind == "state":
            if state:
                times[f"{state}_off"].append(time)
            state = name
    details = {"taskname": "program", "experimentname": "experiment", "setupid": "box"}
    log = Log(
        dict.fromkeys(declared, NO_TIMES) | {name: np.sort(each) for name, each in times.items()},
        subject=info.get("subjectid") or None,
        start_readings=date_readings(info.get("starttime") or info.get("startdate", "")),
        details={name: info[key] for key, name in details.items() if info.get(key)},
    )
    log.spans = np.array([[0, max(last_s, log.extent()[1])]])
    for error in list(errors)[:1]:
        log.note("caution", f"The session ended in an error: {error:.200}")
    return log
