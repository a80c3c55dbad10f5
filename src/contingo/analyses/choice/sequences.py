"""Each animal's choices in order, from its trial tables or its events."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from contingo.analyses.choice.settings import ChoiceSettings
from contingo.analyses.verdicts import session_columns
from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.errors import InputError, suggest
from contingo.record import Note, Record, Subject
from contingo.record.intervals import names_for, require_events
from contingo.record.timeline import Timeline

MOST_STIMULI = 100
YES, NO = ("1", "yes"), ("0", "-1", "no")


@dataclass(frozen=True, eq=False)
class Choices:
    """One animal's trials. ``chosen`` is 1 for the first option, 0 for the second, and NaN for neither.

    ``shown`` indexes ``stimuli``, or is -1. The baseline is the first ``baseline`` trials.
    """

    subject: Subject
    sessions: Integers
    chosen: Floats
    rewarded: Floats | None
    stimuli: list[str | None]
    shown: Integers
    baseline: int


def choice_sequences(record: Record, settings: ChoiceSettings, notes: list[Note]) -> Iterator[Choices]:
    if settings.choice is None:
        require_events(record, [name for names in settings.options or () for name in names], "choice.options")
    else:
        _require_columns(record, settings)
    read = _from_events if settings.choice is None else _from_tables
    tables = {
        subject: table for subject in record.subjects if (table := read(subject, settings, notes)).height
    }
    notes += [Note("dropped", "it made no choices.", s.name) for s in record.subjects if s not in tables]
    if not tables:
        raise InputError("choice: no animal made any choice.")
    options = settings.options if settings.choice else (YES, NO)
    if options is None:
        options = YES, NO
        _require_binary(
            tables.values(), settings.choice or "", "Name the two options: options = [FIRST, SECOND]."
        )
    elif settings.choice:
        for values in options:
            _require_met(tables.values(), {settings.choice: values}, "choice.options", or_else=options)
    for role, condition in {"choice.change": settings.change, "choice.flip": settings.flip}.items():
        if condition:
            _require_met(tables.values(), condition, role)
    for subject, table in tables.items():
        yield _choices(subject, table, options, settings, notes)


def _choices(
    subject: Subject,
    table: pl.DataFrame,
    options: tuple[Iterable[str], Iterable[str]],
    settings: ChoiceSettings,
    notes: list[Note],
) -> Choices:
    first, second = (_among(table[settings.choice or "choice"], values) for values in options)
    if (first & second).any():
        raise InputError("choice.options: the two options share a value. Give each its own.")
    chosen = np.where(
        first | second, first ^ (_meets(table, settings.flip) if settings.flip else False), np.nan
    )
    stimuli, shown = _stimuli(table, settings.stimulus)
    for lost, why in [(np.isnan(chosen), "neither option was chosen"), (shown < 0, "no stimulus is given")]:
        if lost.any():
            notes.append(Note("dropped", f"{lost.sum()} trials on which {why}.", subject.name))
    changed = _meets(table, settings.change) if settings.change else np.zeros(1, dtype=bool)
    if settings.change and (changed[0] or not changed.any()):
        missing = "baseline before the change" if changed[0] else "trial that meets choice.change"
        notes.append(Note("caution", f"it has no {missing}, so nothing is compared.", subject.name))
    rewarded = _rewards(table[settings.reward]) if settings.reward else None
    baseline = int(np.argmax(changed)) or len(table)
    return Choices(subject, table["session index"].to_numpy(), chosen, rewarded, stimuli, shown, baseline)


def _columns(settings: ChoiceSettings) -> list[str]:
    named = [
        settings.choice,
        settings.stimulus,
        settings.reward,
        *(settings.change or ()),
        *(settings.flip or ()),
    ]
    return list(dict.fromkeys(filter(None, named)))


def _require_columns(record: Record, settings: ChoiceSettings) -> None:
    tables = [s.trials for subject in record.subjects for s in subject.sessions if s.trials is not None]
    known = {column for table in tables for column in table.columns}
    if not known:
        raise InputError(
            "choice: the data have no trial table. Leave out choice = ..., and name two events as options."
        )
    for column in _columns(settings):
        if column not in known | {"session", "phase", "trial"}:
            raise InputError(f"choice: no trial table has a column {column!r}. {suggest(column, known)}")


def _from_tables(subject: Subject, settings: ChoiceSettings, notes: list[Note]) -> pl.DataFrame:
    parts, indices, columns = [], [], _columns(settings)
    for index, session in enumerate(subject.sessions):
        if session.trials is None or settings.choice not in session.trials.columns:
            reason = f"it has no trial table with {settings.choice!r}, so no choices."
            notes.append(Note("dropped", reason, subject.name, session.name, session.file))
        else:
            parts.append(pl.DataFrame([session.trials[name] for name in columns if name in session.trials]))
            indices.append(index)
    if not parts:
        return pl.DataFrame()
    sessions = np.repeat(indices, [len(part) for part in parts])
    return _placed(subject, pl.concat(parts, how="diagonal_relaxed"), sessions, columns)


def _from_events(subject: Subject, settings: ChoiceSettings, notes: list[Note]) -> pl.DataFrame:
    timeline = Timeline(subject)
    first, second = (timeline.times(names_for(subject, names)) for names in settings.options or ())
    notes += timeline.notes
    if tied := len(np.intersect1d(first, second)):
        reason = f"both options share a time stamp {tied} times. The first option is put first."
        notes.append(Note("assumed", reason, subject.name))
    order = np.argsort(ticks := np.concatenate([first, second]), kind="stable")
    table = pl.DataFrame({"choice": order < len(first)})
    return _placed(subject, table, timeline.session_of(ticks[order]), _columns(settings))


def _placed(subject: Subject, table: pl.DataFrame, sessions: Integers, columns: list[str]) -> pl.DataFrame:
    """Add where each trial lies. ``trial`` is always the count across sessions, whatever the table says."""
    places = {
        name: column for name, column in session_columns(subject, sessions).items() if name not in table
    }
    table = table.with_columns(**places, trial=np.arange(1, len(table) + 1), **{"session index": sessions})
    return table.with_columns(pl.lit(None).alias(name) for name in columns if name not in table)


def _plain(value: object) -> str:
    """One spelling for 1, 1.0, "1" and true, and for Left and LEFT."""
    text = str(value).strip().casefold()
    with suppress(ValueError):
        return f"{float({'true': '1', 'false': '0'}.get(text, text)) + 0.0:.15g}"
    return text


def _values(column: pl.Series) -> pl.Series:
    return (column.fill_nan(None) if column.dtype.is_float() else column).drop_nulls().unique()


def _among(column: pl.Series, values: Iterable[str]) -> Booleans:
    wanted, met = set(map(_plain, values)), np.zeros(len(column), bool)
    for value in _values(column).to_list():
        if _plain(value) in wanted:
            met |= column.eq_missing(value).to_numpy()
    return met


def _meets(table: pl.DataFrame, condition: Mapping[str, Iterable[str]]) -> Booleans:
    return np.asarray(np.all([_among(table[name], values) for name, values in condition.items()], axis=0))


def _seen(tables: Iterable[pl.DataFrame], column: str) -> set[str]:
    return {str(value) for table in tables for value in _values(table[column]).head(1000)}


def _require_met(
    tables: Iterable[pl.DataFrame],
    condition: Mapping[str, tuple[str, ...]],
    role: str,
    or_else: Iterable[Iterable[str]] = (),
) -> None:
    """Refuse a value that never occurs, as misspelt, unless all that do occur are in ``or_else``."""
    tables, allowed = list(tables), {_plain(value) for values in or_else for value in values}
    for column, values in condition.items():
        if not any(_among(table[column], values).any() for table in tables):
            seen = _seen(tables, column)
            if not seen or set(map(_plain, seen)) - allowed:
                raise InputError(f"{role}: no trial has {column} = {values[0]!r}. {suggest(values[0], seen)}")


def _require_binary(tables: Iterable[pl.DataFrame], column: str, remedy: str) -> None:
    seen = sorted(_seen(tables, column))
    plain = set(map(_plain, seen))
    if plain - {*YES, *NO} or len(plain & set(NO)) > 1:
        raise InputError(f"choice: the column {column!r} holds {', '.join(seen[:10])}. {remedy}")


def _rewards(column: pl.Series) -> Floats:
    """1 for a reward of any size above 0, 0 for none, and NaN where it is not known."""
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).clip(0).sign().to_numpy()
    _require_binary([column.to_frame()], column.name, "A reward must be a number, true or false.")
    return np.select([_among(column, YES), _among(column, NO)], [1.0, 0.0], np.nan)


def _stimuli(table: pl.DataFrame, column: str | None) -> tuple[list[str | None], Integers]:
    if column is None:
        return [None], np.zeros(len(table), dtype=np.int64)
    found = _values(table[column]).sort()
    if len(found) > MOST_STIMULI:
        raise InputError(
            f"choice.stimulus: the column {column!r} has {len(found)} different values, and the limit is "
            f"{MOST_STIMULI}. Name a column that holds each trial's kind."
        )
    names: dict[str, str] = {}
    for value in found:
        names.setdefault(_plain(value), _plain(value) if isinstance(value, float) else str(value).strip())
    shown = np.full(len(table), -1)
    for index, name in enumerate(names):
        shown[_among(table[column], [name])] = index
    return list(names.values()), shown
