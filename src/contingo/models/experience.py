"""What a record's animals were shown, pooled into arrays on one clock of ticks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.errors import InputError
from contingo.common.ticks import to_ticks
from contingo.designs.notation import CONTEXT, cues_text
from contingo.designs.protocol import OUTCOME
from contingo.record import Record, Session

MOST_STIMULI = 200
TRIAL_COLUMNS = ("cues", "probe", "in_context", "start_s", "end_s")


@dataclass(frozen=True, eq=False)
class SessionEdges:
    """Each session's edges, its context's index (-1 under a lesion), and the time since the one before."""

    starts: Integers
    ends: Integers
    context: Integers
    after_s: Floats
    animal_edges: Integers


@dataclass(frozen=True, eq=False)
class Experience:
    """All trials of all animals. The arrays from ``present`` to ``session`` follow the rows of ``trials``.

    ``spells`` has a row for each time that a cue was on: the cue's index, its onset and its offset.
    """

    stimuli: tuple[str, ...]
    is_context: Booleans
    trials: pl.DataFrame
    present: Booleans
    probe: Booleans
    starts: Integers
    ends: Integers
    session: Integers
    sessions: SessionEdges
    spells: Integers
    outcomes: Integers
    sizes: Floats

    @cached_property
    def cued(self) -> Booleans:
        return np.asarray(self.present[:, ~self.is_context].any(axis=1))

    @cached_property
    def earlier_ends(self) -> Integers:
        """Where each trial's share of the session begins: at the end of the trial before."""
        return np.append(0, self.ends[:-1]).clip(self.sessions.starts[self.session])

    @cached_property
    def trial_edges(self) -> Integers:
        """Each animal's first row, and the number of rows at the end."""
        return np.searchsorted(self.session, self.sessions.animal_edges)

    def with_configural_cues(self) -> "Experience":
        """Each compound of cues gets a cue of its own, which is on while all its members are."""
        compound = np.flatnonzero(self.present[:, ~self.is_context].sum(axis=1) > 1)
        members, which = np.unique(self.present[compound] & ~self.is_context, axis=0, return_inverse=True)
        names = [f"[{cues_text([[self.stimuli[i] for i in np.flatnonzero(row)]])}]" for row in members]
        _check_count(len(self.stimuli) + len(names))
        added = np.zeros((len(self.present), len(names)), dtype=bool)
        added[compound, which] = True
        trial = np.searchsorted(self.starts, self.spells[:, 1], side="right") - 1
        on, off = self.starts.copy(), self.ends.copy()
        np.maximum.at(on, trial, self.spells[:, 1])
        np.minimum.at(off, trial, self.spells[:, 2])
        spells = np.column_stack([len(self.stimuli) + which, on[compound], off[compound]])
        spells = np.vstack([self.spells, spells[spells[:, 1] < spells[:, 2]]])
        return replace(
            self,
            stimuli=(*self.stimuli, *names),
            is_context=np.append(self.is_context, np.zeros(len(names), dtype=bool)),
            present=np.hstack([self.present, added]),
            spells=spells[np.argsort(spells[:, 1], kind="stable")],
        )


def experience_of(record: Record) -> Experience:
    """Pool a record that is laid out as a design's is. ``as_protocol`` lays a rig's record out so."""
    lived = [(subject, session) for subject in record.subjects for session in subject.sessions]
    sessions = [session for _, session in lived]
    tables = [s.trials for s in sessions if s.trials is not None]
    table = pl.concat(tables) if tables and len(tables) == len(sessions) else pl.DataFrame()
    if not (table.height and set(TRIAL_COLUMNS) <= set(table.columns)):
        raise InputError("this record has no trials for the models. Name its cue and outcome in [pavlovian].")
    lengths = to_ticks([session.spans[-1, 1] for session in sessions])
    session_starts = np.cumsum(lengths + 1) - lengths - 1
    session = np.repeat(np.arange(len(sessions)), [part.height for part in tables])
    starts, ends = (
        to_ticks(table[edge].to_numpy()) + session_starts[session] for edge in ("start_s", "end_s")
    )

    def pooled(event: str) -> Integers:
        times = [session.events.get(event, ()) for session in sessions]
        shifts: Integers = np.repeat(session_starts, [len(part) for part in times])
        return to_ticks(np.concatenate(times)) + shifts

    cues = sorted(name.removesuffix("_on") for name in record.event_names if name.endswith("_on"))
    named = [None if _lesioned(s.details) else session.context or CONTEXT for s, session in lived]
    contexts = sorted({name for name in named if name})
    _check_count(len(cues) + len(contexts))
    index = {name: number for number, name in enumerate(contexts, len(cues))}
    context = np.array([index[name] if name else -1 for name in named])
    spells = np.empty((0, 3), dtype=np.int64)
    for number, cue in enumerate(cues):
        on, off = pooled(f"{cue}_on"), pooled(f"{cue}_off")
        spells = np.vstack([spells, np.column_stack([np.full(len(on), number), on, off])])

    present = np.zeros((len(starts), len(cues) + len(contexts)), dtype=bool)
    present[np.searchsorted(starts, spells[:, 1], side="right") - 1, spells[:, 0]] = True
    in_context = np.flatnonzero(table["in_context"].to_numpy() & (context[session] >= 0))
    present[in_context, context[session[in_context]]] = True

    animal_edges = np.cumsum([0, *(len(subject.sessions) for subject in record.subjects)])
    animal = np.repeat(np.arange(len(record.subjects)), np.diff(animal_edges))[session]
    after_s = np.array([np.nan, *(_gap_s(before, after) for before, after in pairwise(sessions))])
    after_s[animal_edges[animal_edges < len(sessions)]] = np.nan
    trials = pl.DataFrame(
        {
            "group": pl.Series([subject.group for subject in record.subjects], dtype=pl.String).gather(
                animal
            ),
            "subject": pl.Series([subject.name for subject in record.subjects]).gather(animal),
            "session": pl.Series([session.name for session in sessions]).gather(session),
            "trial": np.arange(len(animal)) - np.searchsorted(animal, animal) + 1,
            "cues": table["cues"],
            "probe": table["probe"],
        }
    )
    sizes = [s.sizes.get(OUTCOME, np.ones(len(s.events.get(OUTCOME, ())))) for s in sessions]
    return Experience(
        stimuli=(*cues, *(f"context {name}" if name in cues else name for name in contexts)),
        is_context=np.arange(present.shape[1]) >= len(cues),
        trials=trials,
        present=present,
        probe=table["probe"].to_numpy(),
        starts=starts,
        ends=ends,
        session=session,
        sessions=SessionEdges(session_starts, session_starts + lengths, context, after_s, animal_edges),
        spells=spells[np.argsort(spells[:, 1], kind="stable")],
        outcomes=pooled(OUTCOME),
        sizes=np.concatenate(sizes),
    )


def _lesioned(details: Mapping[str, str]) -> bool:
    return details.get("lesion", "").strip().casefold() == "context"


def _gap_s(before: Session, after: Session) -> float:
    if before.start is None or after.start is None:
        return np.nan
    return (after.start - before.start).total_seconds() - float(before.spans[-1, 1])


def _check_count(stimuli: int) -> None:
    if stimuli > MOST_STIMULI:
        raise InputError(
            f"there are {stimuli} cues and contexts, and the models take {MOST_STIMULI}. Use fewer."
        )
