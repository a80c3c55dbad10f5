"""An inspection as a study file that runs unedited, with its open questions as comments."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from textwrap import wrap
from typing import Any

from contingo.common.errors import InputError
from contingo.study.files import find_files
from contingo.study.inspection import Inspection, Kind
from contingo.study.roles import Roles

MOST_SKIPPED = 20
EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,6}")
OPTIONAL = """\
# [phases]
# acquisition = { sessions = "1-10" }

# [[exclude]]
# subject = "R7"
# session = 3
# reason = "the feeder jammed"
"""


def draft_study(inspection: Inspection, path: str | PathLike[str]) -> Path:
    """Write a study file that reads what was inspected. An existing file is never replaced."""
    path = Path(path)
    text = _text(inspection, path.resolve().parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and path.stat().st_size and path.read_bytes() != text.encode(errors="replace"):
            raise InputError(
                "this file exists, and may hold your edits. Choose another name, or delete it.", file=path
            )
        path.write_bytes(text.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}). Choose another name.", file=path) from None
    return path


def _text(inspection: Inspection, home: Path) -> str:
    lines = _comment("Drafted by `contingo inspect`. Paths start at this file. Look for each QUESTION.")
    aliases: dict[str, str] = {}
    programs = [kind for kind in inspection.kinds if kind.program is not None]
    for kind in inspection.kinds:
        keys: dict[str, Any] = _files(kind, inspection, home) | {"format": kind.format}
        if len(programs) > 1 and kind in programs:
            keys["program"] = glob.escape(kind.program or "")
        keys |= kind.keys
        aliases |= keys.pop("aliases", {})
        lines += ["", *_comment(kind.title), *(line for text in kind.grounds for line in _comment(text))]
        lines += [line for text in kind.questions for line in _comment(f"QUESTION: {text}")]
        if not kind.readable:
            lines += [line for text in kind.arrays for line in _comment(text)]
        table = ["[[data]]", *(f"{key} = {_toml(value)}" for key, value in keys.items())]
        # A program with no events, such as a box test, must not stop the others.
        lines += (
            table
            if kind.readable or not any(each.readable for each in inspection.kinds)
            else [f"# {line}" for line in table]
        )
        if kind.keys.get("unconfirmed"):
            lines += _comment(
                "Until `unconfirmed` is removed, every report says that this table holds guesses."
            )
        if events := kind.event_lines():
            lines += [
                "",
                *_comment(
                    f"Events keep these names unless you give others. Counts: {', '.join(events):.3000}"
                ),
            ]
            lines += _naming(kind.roles, "data.events" if len(inspection.kinds) > 1 else "events")
    if len(programs) > 1:
        lines += [
            "",
            *_comment("QUESTION: Does each code mean the same in all programs? If not, use [data.events]."),
        ]
    for name, problem in list(inspection.unread.items())[:MOST_SKIPPED]:
        lines += ["", *_comment(f"Not read: {name}: {problem}")]
    if aliases or inspection.aliases:
        lines += ["", "[aliases]", *(f"{_toml(wrong)} = {_toml(right)}" for wrong, right in aliases.items())]
        for wrong, right in inspection.aliases.items():
            lines += _comment(f"{_toml(wrong)} = {_toml(right)}   # QUESTION: are these one animal?")
    if inspection.sheet:
        sheet = _from(home, inspection.folder.resolve() / inspection.sheet)
        lines += ["", "[animals]", f"file = {_toml(sheet)}"]
    else:
        lines += ["", "# [animals]   # groups and counterbalancing", '# file = "animals.xlsx"']
    best = max((kind.roles for kind in inspection.kinds), key=lambda roles: len(roles.grounds))
    return "\n".join([*lines, "", *_analysis(best), OPTIONAL])


def _comment(text: str) -> list[str]:
    """Users' text cannot end the comment, whatever it holds."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return wrap(printable, 110, initial_indent="# ", subsequent_indent="#   ", break_on_hyphens=False)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _files(kind: Kind, inspection: Inspection, home: Path) -> dict[str, Any]:
    """A glob, so that later sessions are read too, and what it must pass over."""
    paths = [inspection.folder.resolve() / name for name in kind.files]
    names = [_from(home, path) for path in paths]
    if inspection.is_one_file:
        return {"files": names[0]}
    common = Path(os.path.commonpath([path.parent for path in paths]))
    endings = {path.suffix.lower() if EXTENSION.fullmatch(path.suffix) else "" for path in paths}
    depth = "**/" if any(path.parent != common for path in paths) else ""
    stem = f"{glob.escape(_from(home, common))}/{depth}*".removeprefix("./")
    pattern = stem + (next(iter(endings)) if len(endings) == 1 else "")
    # A damaged file stays in, so that every report names it. Other programs are left to their own tables.
    ours = {
        name
        for each in inspection.kinds
        if kind.program is not None and each.format == kind.format
        for name in each.files
    }
    ours |= {
        name
        for name in inspection.unread
        if Path(name).suffix.lower() in {path.suffix.lower() for path in paths}
        or not EXTENSION.fullmatch(Path(name).suffix)
    }
    wanted = {*names, *(_from(home, inspection.folder.resolve() / name) for name in ours)}
    with suppress(InputError):
        matched = find_files([pattern], home)
        skipped = [name for name in matched if name not in wanted]
        if len(skipped) <= MOST_SKIPPED and set(names) <= set(matched):
            return {"files": pattern} | ({"skip": skipped} if skipped else {})
    return {"files": names}


def _from(home: Path, path: Path) -> str:
    """Relative where the two share a folder below the root, so that they can be moved together."""
    near = home.parts[:2] == path.parts[:2]
    return Path(os.path.relpath(path, home) if near else path).as_posix()


def _named(roles: Roles) -> dict[str, str]:
    codes = {"cue_on": roles.cue, "cue_off": roles.cue_off, "outcome": roles.outcome}
    codes |= {"response": roles.response, "response_off": roles.response_off}
    return {name: code for name, code in codes.items() if code}


def _commented(lines: Iterable[str]) -> Iterator[str]:
    return (each for line in lines for each in _comment(line))


def _naming(roles: Roles, table: str) -> Iterator[str]:
    if not roles.grounds:
        return
    yield from _commented(["QUESTION: Which are the cue, the outcome and the response? The timing suggests:"])
    yield from _commented(f"- {ground}" for ground in roles.grounds)
    yield from _commented(
        [f"[{table}]", *(f"{name} = {_toml(code)}" for name, code in _named(roles).items())]
    )
    if roles.cue and not roles.cue_off:
        yield '# cue_off = { from = "cue_on", after_s = 10 }   # QUESTION: how long is the cue?'


def _analysis(roles: Roles) -> list[str]:
    response = (
        '{ on = "response", off = "response_off" }' if roles.response_off and roles.cue else '"response"'
    )
    table = ["[pavlovian]", 'cue = { on = "cue_on", off = "cue_off" }'] if roles.cue else ["[operant]"]
    lines = [*table, 'outcome = "outcome"', f"response = {response}"]
    return (
        [*_commented(["Once the events are named, this makes `contingo analyze` run:", *lines]), ""]
        if roles.response
        else []
    )
