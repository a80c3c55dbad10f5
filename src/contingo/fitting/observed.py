"""Observations, each tied to the trials whose predictions it is to be compared with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import compress
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.errors import InputError, suggest
from contingo.common.text import plain_name
from contingo.designs.notation import CONTEXT, cues_text, parse_trials
from contingo.fitting.settings import CompareSettings, LikelihoodName
from contingo.models.experience import Experience
from contingo.readers.tables.cells import read_table
from contingo.readers.tables.table import TextTable
from contingo.record import Note

PLACE = ["group", "cues", "session", "trial", "presentation"]
COLUMNS = [*PLACE, "subject", "test", "value", "duration_s", "out_of"]
KNOWN_COLUMNS = {"cue", *map(plain_name, COLUMNS)}
SHOWN = ["group", "subject", "session", "trial", "cues", "test"]


@dataclass(frozen=True, eq=False)
class Observed:
    """``rows`` has the columns of ``SHOWN``, then ``value``, ``size`` and ``target``.

    A target's prediction is the mean over its trials: ``pairs`` has a row of target and trial for each.
    ``size`` is what a count is out of, or how long it was counted for.
    """

    experience: Experience
    rows: pl.DataFrame
    pairs: Integers

    def part(self, keep: pl.Expr) -> "Observed":
        rows = self.rows.filter(keep)
        return replace(self, rows=rows, pairs=self.pairs[np.isin(self.pairs[:, 0], rows["target"])])

    @cached_property
    def wanted(self) -> Booleans:
        return np.bincount(self.pairs[:, 1], minlength=len(self.experience.probe)) > 0

    @cached_property
    def _averaging(self) -> tuple[Integers, Integers, Floats, Integers]:
        target, trial = self.pairs.T.copy()
        among_wanted = np.cumsum(self.wanted)[trial] - 1
        return target, among_wanted, 1 / np.bincount(target)[target], self.rows["target"].to_numpy()

    def by_row(self, predictions: Floats) -> Floats:
        """From the wanted trials' predictions, that of each row."""
        target, trial, share, row_target = self._averaging
        return np.asarray(np.bincount(target, predictions[trial] * share)[row_target], dtype=np.float64)


def read_observed(
    source: str | PathLike[str] | Any, experience: Experience, settings: CompareSettings | None = None
) -> tuple[Observed, list[Note]]:
    """A table with ``group, cues, value``, from a file or a frame. See docs/design-files.md."""
    table, settings = read_table(source, COLUMNS), settings or CompareSettings()
    missing = table.numbers(table.column("value")).is_null()
    file = table.file.name if table.file else None
    notes = [Note("dropped", f"Line {line} has no value.", file=file) for line in table.lines.filter(missing)]
    if others := [column for column in table.rows.columns if plain_name(column) not in KNOWN_COLUMNS]:
        notes.append(Note("assumed", f"These columns are not used: {', '.join(others):.300}.", file=file))
    table = table.filter(~missing)
    if not table.rows.height:
        raise InputError("there are no observations. Give rows of group, cues and value.", file=table.file)
    trials = experience.trials.with_row_index("row").with_columns(pl.col("group").fill_null(""))
    rows = _identified(table, trials, experience).with_columns(
        _measured(table, settings.likelihood or "normal")
    )
    # A real animal is compared with the mean of its simulated group, unless it is in the record itself.
    own = pl.when(pl.col("subject").is_in(trials["subject"].unique().implode()), settings.fit_to != "means")
    keys = rows.select(*PLACE, subject=own.then("subject"))
    targets = keys.unique(maintain_order=True).with_row_index("target")
    target = keys.join(targets, on=keys.columns, nulls_equal=True, maintain_order="left")["target"]
    pairs = pl.concat(
        _trials_of(alike, trials) for _, alike in targets.group_by(pl.exclude("target").is_null())
    ).sort("target", "row")
    if (lost := ~target.is_in(pairs["target"].implode())).any():
        row = lost.arg_true()[0]
        said = ", ".join(
            f"{key} {value!r}" for key, value in keys.row(row, named=True).items() if value is not None
        )
        raise InputError(
            f"no trial has {said}. Without a session, trial or presentation, a row refers to a probe: add "
            "one, such as #A, to the design. Trials count from 1 across all of an animal's sessions.",
            file=table.file,
            line=table.lines[row],
        )
    rows = rows.select(*SHOWN, "value", "size", target=target.cast(pl.Int64))
    return Observed(experience, rows, pairs.to_numpy().astype(np.int64)), notes


def _identified(table: TextTable, trials: pl.DataFrame, experience: Experience) -> pl.DataFrame:
    """Where each row belongs, in the design's own spelling."""
    nothing = pl.Series([None] * table.rows.height, dtype=pl.String)
    stated = {name: column for name in COLUMNS if (column := table.find(name))}
    text = {
        name: table.text(stated[name]) if name in stated else nothing for name in [*PLACE, "subject", "test"]
    }
    for name in ("group", "session"):
        known = set(trials[name].unique())
        if name == "group" and len(known) == 1 and name not in stated:
            text[name] = nothing.fill_null(min(known))
        elif name == "group" or name in stated:
            column, typed = table.column(name), text[name]
            text[name] = pl.Series(_respelt(typed, partial(_spelling, known=known)), dtype=pl.String)
            if (wrong := text[name].is_null() & (typed.is_not_null() | (name == "group"))).any():
                table.refuse(column, wrong, suggest(_first(typed, wrong), known))
    known = set(trials["cues"].unique())
    contexts = {CONTEXT, *compress(experience.stimuli, experience.is_context)}
    typed = table.text(column := table.column("cues", "cue")).fill_null("")
    cues = pl.Series(_respelt(typed, partial(_cues, known=known, contexts=contexts)), dtype=pl.String)
    if cues.null_count():
        remedy = f"{suggest(_first(typed, cues.is_null()), known - {''})} An empty cell is the context alone."
        table.refuse(column, cues.is_null(), f"The design has no such trial. {remedy}")
    for name in ("trial", "presentation"):
        if name in stated:
            text[name] = numbers = table.numbers(stated[name])
            whole = numbers.clip(1, 1e15).floor() == numbers
            table.refuse(stated[name], ~whole, "Give a whole number from 1.")
        text[name] = text[name].cast(pl.Int64)
    kind = pl.when(pl.col("cues") == "").then(pl.lit("context")).otherwise(pl.lit("cue"))
    return pl.DataFrame(text | {"cues": cues}).with_columns(pl.col("test").str.to_lowercase().fill_null(kind))


def _respelt(cells: pl.Series, respell: Callable[[str], str | None]) -> list[str | None]:
    once = cache(respell)
    return [None if cell is None else once(cell) for cell in cells.to_list()]


def _first(cells: pl.Series, wrong: pl.Series) -> str:
    return str(cells.filter(wrong).first() or "")


def _spelling(typed: str, known: set[str]) -> str | None:
    """The known name that this is, if need be apart from case, spaces and hyphens."""

    def plain(name: str) -> str:
        return name.casefold().replace(" ", "_").replace("-", "_")

    alike = [typed] if typed in known else [name for name in known if plain(name) == plain(typed)]
    return alike[0] if len(alike) == 1 else None


def _cues(typed: str, known: set[str], contexts: set[str]) -> str | None:
    typed = typed.removeprefix("#")
    if (found := _spelling(typed, known)) is not None:
        return found
    if _spelling(typed.strip("()"), contexts):
        return _spelling("", known)
    try:
        (block,) = parse_trials(f"#{typed}")
        (kind,) = block.types
    except ValueError:
        return None
    return _spelling(cues_text(kind.periods), known) if kind.periods and not kind.outcome else None


def _measured(table: TextTable, likelihood: LikelihoodName) -> list[pl.Series]:
    column = table.column("value")
    values = table.numbers(column)
    sized = table.find({"count": "duration_s"}.get(likelihood, "out_of")) if likelihood != "normal" else None
    sizes = table.numbers(sized).fill_null(0) if sized else pl.repeat(1.0, len(values), eager=True)
    if sized:
        table.refuse(
            sized, (sizes <= 0) | ((sizes % 1 != 0) & (likelihood == "binomial")), "Give a size above 0."
        )
    table.refuse(column, values.abs() > 1e15, "That is too large to be a measurement.")
    if likelihood in ("count", "binomial"):
        table.refuse(
            column, (values < 0) | (values % 1 != 0), f"The {likelihood} likelihood takes whole counts."
        )
    if likelihood in ("binomial", "proportion"):
        remedy = "Give a value from 0 to 1, or add a column out_of (100 for percentages)."
        table.refuse(column, (values < 0) | (values > sizes), remedy)
    if likelihood == "proportion":
        values, sizes = values / sizes, sizes / sizes
    return [values.alias("value"), sizes.alias("size")]


def _trials_of(targets: pl.DataFrame, trials: pl.DataFrame) -> pl.DataFrame:
    """The trials of targets that state the same columns."""
    stated = [name for name in targets.columns if name != "target" and targets[name][0] is not None]
    among = ["subject", "cues", *(["session"] if "session" in stated else [])]
    numbered = trials.lazy().with_columns(presentation=pl.int_range(1, pl.len() + 1).over(among))
    found = targets.lazy().select("target", *stated).join(numbered, on=stated)
    if "session" in stated and not {"trial", "presentation"} & set(stated):
        # A session stands for its probes of these cues, or for all its trials of them if it has no probes.
        found = found.filter(pl.col("probe") | ~pl.col("probe").any().over("target"))
    elif not {"trial", "presentation"} & set(stated):
        found = found.filter("probe").filter(pl.col("row") == pl.col("row").max().over("target", "subject"))
    return found.select("target", "row").collect()
