"""The animal sheet: each animal's group, counterbalancing and other columns."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import model_validator

from contingo.common.errors import InputError, suggest
from contingo.common.settings import Settings
from contingo.readers.log import Log
from contingo.readers.tables.cells import read_table
from contingo.readers.tables.columns import SUBJECT_NAMES
from contingo.record import Note

GROUP_NAMES = ("group", "condition", "treatment")


class AnimalSheet(Settings):
    """``[animals]``: the file, and which of its columns name the subject and the group."""

    file: str
    sheet: str | None = None
    subject: str | None = None
    group: str | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _bare_file(cls, value: Any, handler: Any) -> Any:
        return handler({"file": value} if isinstance(value, str) else value)


def join_sheet(
    logs: Sequence[Log], sheet: AnimalSheet, aliases: Mapping[str, str], folder: Path, notes: list[Note]
) -> None:
    """Give each log its animal's row of the sheet."""
    subject_names = [sheet.subject] if sheet.subject else SUBJECT_NAMES
    group_names = [sheet.group] if sheet.group else GROUP_NAMES
    table = read_table(folder / sheet.file, [*subject_names, *group_names], sheet=sheet.sheet)
    subject = table.column(*subject_names)
    group = table.column(*group_names) if sheet.group else table.find(*group_names)
    columns = {name: table.text(name).to_list() for name in table.rows.columns}
    rows: dict[str, dict[str, str]] = {}
    groups: dict[str, str] = {}
    for index, line in enumerate(table.lines):
        row = {name: cells[index] for name, cells in columns.items() if cells[index] is not None}
        if subject not in row:
            notes.append(Note("dropped", f"line {line}: this row names no subject.", file=sheet.file))
            continue
        if group in row:
            row[group] = groups.setdefault(row[group].casefold(), row[group])
        name = aliases.get(row[subject], row[subject])
        if (earlier := rows.setdefault(name, row)) != row:
            differing = next(key for key in columns if earlier.get(key) != row.get(key))
            raise InputError(
                f"{name!r} has two rows, which differ in {differing!r}. Keep one row an animal.",
                file=table.file,
                line=line,
            )
    subjects = list(dict.fromkeys(str(log.subject) for log in logs))
    pairs = _pair_names(subjects, rows)
    if subjects and not pairs:
        raise InputError(
            f"column {subject!r} names none of the subjects, such as {subjects[0]!r}. Set subject in "
            f"[animals] to the column that does, or add [aliases]. {suggest(subjects[0], rows)}",
            file=table.file,
        )
    unused = sorted(rows.keys() - set(pairs.values()))
    for name in subjects:
        if name not in pairs:
            remedy = f"Add its row, or an alias. {suggest(name, unused) if unused else ''}".strip()
            notes.append(Note("caution", f"This animal is not in the animal sheet. {remedy}", name))
        elif pairs[name] != name:
            notes.append(Note("assumed", f"The animal sheet's {pairs[name]!r} is this animal.", name))
    notes += [
        Note("caution", "This animal is in the animal sheet, but has no data.", name) for name in unused
    ]
    for log in logs:
        if log.subject in pairs:
            row = rows[pairs[log.subject]]
            log.subject_details = {**log.subject_details, **row}
            log.group = row.get(group) if group else log.group


def _pair_names(subjects: Sequence[str], listed: Collection[str]) -> dict[str, str]:
    """Exact names first. Then what a spreadsheet makes of 007 and 344.400, where only one animal fits."""
    pairs = {name: name for name in subjects if name in listed}
    alike: dict[object, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((subjects, listed)):
        for name in names:
            if name not in pairs:
                numeric = re.fullmatch(r"[0-9]+([.,][0-9]+)?", name)
                alike[float(name.replace(",", ".")) if numeric else name.casefold()][side].append(name)
    return pairs | {ours[0]: theirs[0] for ours, theirs in alike.values() if len(ours) == len(theirs) == 1}
