"""Video Freeze's component export: settings, the components' times, then a row an animal and component."""

from contextlib import suppress
from itertools import count

import polars as pl

from contingo.common.errors import InputError
from contingo.common.text import plain_name
from contingo.readers.log import Log
from contingo.readers.tables.table import TextTable
from contingo.record import Record

FREEZING = "Pct Component Time Freezing"
COLUMNS = ("Experiment", "Trial", "Box", "Animal", "Group", "Component Name", FREEZING)


def is_video_freeze(table: TextTable) -> bool:
    return table.find(FREEZING) is not None


def read_video_freeze(table: TextTable) -> list[Log]:
    """A trial for each component. The date at the top is that of the export, so it is not used."""
    animal, component = table.column("Animal"), table.column("Component Name")
    table = table.filter(table.rows[animal].is_not_null() | table.rows[component].is_not_null())
    table.refuse(animal, table.rows[animal].is_null(), "Give every row its animal.")
    table.refuse(component, table.rows[component].is_null(), "Give every row its component.")
    optional = {name: table.find(name) for name in ("experiment", "trial", "box", "group")}
    rows = pl.DataFrame(
        {"subject": table.text(animal), "label": table.text(component)}
        | {"freezing_percent": table.numbers(table.column(FREEZING))}
        | {name: table.text(column) for name, column in optional.items() if column}
    )
    table.refuse(
        table.column(FREEZING), ~rows["freezing_percent"].is_between(0, 100), "It should be 0 to 100."
    )
    rows = rows.join(_components(table), on="label", how="left", maintain_order="left")
    logs = []
    for own in rows.partition_by(
        pl.selectors.by_name("subject", "experiment", "trial", "box", require_all=False)
    ):
        first = own.row(0, named=True)
        trials = own.select("label", "start_s", "end_s", "freezing_percent")
        details = {key: first[key] for key in ("experiment", "box") if first.get(key)}
        logs.append(Log(subject=first["subject"], group=first.get("group"), trials=trials, details=details))
    return logs


def freezing_observations(record: Record) -> pl.DataFrame:
    """Freezing, in percent, as the table that `compare` reads: group, cues, value, subject, session, trial.

    With ``cues`` in ``[[data]]``, only the components that it names are kept. Without, each component's
    cues are its name less any number. Trials count from 1 across an animal's sessions.
    """
    types = dict.fromkeys(("group", "cues", "value", "subject", "session", "trial"), pl.String)
    rows = []
    for subject in record.subjects:
        trials = count(1)
        for session in subject.sessions:
            if session.trials is not None and "freezing_percent" in session.trials.columns:
                kept = [row for row in session.trials.iter_rows(named=True) if row.get("observed", True)]
                for row in kept:
                    cues = row.get("cues", str(row.get("label")).rstrip("0123456789 _-#"))
                    rows.append(
                        (
                            subject.group,
                            cues,
                            row["freezing_percent"],
                            subject.name,
                            session.name,
                            next(trials),
                        )
                    )
    return pl.DataFrame(rows, types | {"value": pl.Float64, "trial": pl.Int64}, orient="row")


def _components(table: TextTable) -> pl.DataFrame:
    """When each component starts and ends."""
    times = pl.DataFrame(schema={"label": pl.String, "start_s": pl.Float64, "end_s": pl.Float64})
    for index, row in enumerate(table.above):
        if "componentname" in (names := [plain_name(cell) for cell in row]):
            below = [dict(zip(names, cells, strict=False)) for cells in table.above[index + 1 :]]
            keys = ["componentname", "starttime", "durations"]
            cells = pl.DataFrame(
                {key: [each.get(key) or None for each in below] for key in keys},
                dict.fromkeys(keys, pl.String),
            )
            part = TextTable(
                cells.drop_nulls(), pl.int_range(cells.height, eager=True), separator=table.separator
            )
            # Spreadsheets mangle these times, and the percentages stand without them.
            with suppress(InputError):
                start_s = part.numbers("starttime")
                found = {
                    "label": part.text(keys[0]),
                    "start_s": start_s,
                    "end_s": start_s + part.numbers(keys[2]),
                }
                times = pl.DataFrame(found).unique("label", keep="none")
    return times
