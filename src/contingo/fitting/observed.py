"""Observations, each tied to the trials whose predictions it is to be compared with."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.errors import InputError, suggest
from contingo.designs.notation import CONTEXT, cues_text, parse_trials
from contingo.fitting.settings import CompareSettings, LikelihoodName
from contingo.models.experience import Experience
from contingo.readers.tables.cells import read_table
from contingo.readers.tables.table import TextTable
from contingo.record import Note

PLACE = ["group", "cues", "session", "trial", "presentation"]
COLUMNS = [*PLACE, "subject", "test", "value", "duration_s", "out_of"]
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
    text = {name: table.text(found) if (found := table.find(name)) else nothing for name in COLUMNS}
    for name in ("group", "session"):
        known = trials[name].unique().to_list()
        if name == "group" and len(known) == 1 and not table.find(name):
            text[name] = nothing.fill_null(known[0])
        elif name == "group" or table.find(name):
            spelt = {typed: _spelling(typed, known) for typed in text[name].drop_nulls().unique()}
            named = text[name].replace_strict(spelt, default=None, return_dtype=pl.String)
            wrong = named.is_null() & (text[name].is_not_null() | (name == "group"))
            table.refuse(table.column(name), wrong, suggest(_first(text[name], wrong), known))
            text[name] = named
    known = trials["cues"].unique().to_list()
    contexts = [CONTEXT, *np.array(experience.stimuli)[experience.is_context]]
    typed = table.text(column := table.column("cues", "cue")).fill_null("")
    cues = typed.replace_strict(
        {each: _cues(each, known, contexts) for each in typed.unique()}, return_dtype=pl.String
    )
    remedy = f"The design has no such trial. {suggest(_first(typed, cues.is_null()), filter(None, known))}"
    table.refuse(column, cues.is_null(), f"{remedy} An empty cell is the context alone.")
    for name in ("trial", "presentation"):
        numbers = table.numbers(table.column(name)) if table.find(name) else nothing.cast(pl.Float64)
        if (wrong := (numbers % 1 != 0) | (numbers < 1) | (numbers > 1e15)).any():
            table.refuse(table.column(name), wrong, "Give a whole number from 1.")
        text[name] = numbers.cast(pl.Int64)
    kind = pl.when(pl.col("cues") == "").then(pl.lit("context")).otherwise(pl.lit("cue"))
    return pl.DataFrame(text | {"cues": cues}).with_columns(pl.col("test").str.to_lowercase().fill_null(kind))


def _first(cells: pl.Series, wrong: pl.Series) -> str:
    return str(cells.filter(wrong).first() or "")


def _spelling(typed: str, known: Iterable[str]) -> str | None:
    """The known name that this is, if need be apart from case, spaces and hyphens."""

    def plain(name: str) -> str:
        return name.casefold().replace(" ", "_").replace("-", "_")

    alike = [name for name in known if plain(name) == plain(typed)]
    return typed if typed in alike else alike[0] if len(alike) == 1 else None


def _cues(typed: str, known: list[str], contexts: list[str]) -> str | None:
    typed = typed.removeprefix("#")
    if (found := _spelling(typed, known)) is not None:
        return found
    if _spelling(typed.strip("()"), set(contexts)):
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
    trials = trials.with_columns(presentation=pl.int_range(1, pl.len() + 1).over(among))
    found = targets.select("target", *stated).join(trials, on=stated)
    if "session" in stated and not {"trial", "presentation"} & set(stated):
        # A session stands for its probes of these cues, or for all its trials of them if it has no probes.
        found = found.filter(pl.col("probe") | ~pl.col("probe").any().over("target"))
    elif not {"trial", "presentation"} & set(stated):
        found = found.filter("probe").filter(pl.col("row") == pl.col("row").max().over("target", "subject"))
    return found.select("target", "row")
