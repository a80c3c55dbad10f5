"""Simulated Pavlovian animals, whose truth is known."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from contingo.common.arrays import NO_TIMES, Floats
from contingo.common.errors import InputError, suggest
from contingo.common.settings import Settings
from contingo.record import Record, Session, Subject

# Drift is drawn at this spacing and interpolated.
DRIFT_STEP_S = 600.0


class Responder(Settings):
    """How an animal responds. Rates count the starts of bouts, and the defaults ignore the cue.

    ``cue_gain`` multiplies the rate in the cue from ``onset_trial`` on, in full after ``growth_trials``.
    ``drift`` is the spread of a slowly wandering log rate. With a ``ramp``, the rate grows as that power of
    the time since the last outcome. ``collecting`` responses follow each outcome, ``collecting_s`` later on
    average.
    """

    rate_per_s: float = Field(0.03, ge=0, le=100)
    cue_gain: float = Field(1.0, ge=0, le=1000)
    onset_trial: int = Field(1, ge=1)
    growth_trials: int = Field(1, ge=1)
    bout_size: float = Field(1.0, ge=1, le=1000)
    within_bout_s: float = Field(0.5, gt=0)
    visit_s: float = Field(0.4, gt=0)
    drift: float = Field(0.0, ge=0, le=2)
    ramp: float = Field(0.0, ge=0, le=5)
    collecting: int = Field(0, ge=0, le=1000)
    collecting_s: float = Field(2.0, gt=0)


def add_responses(
    record: Record,
    responder: Responder | Mapping[str, Any],
    *,
    cue: str = "T",
    seed: int | np.random.Generator = 0,
) -> Record:
    """A design's record with the events ``poke`` and ``poke_end`` added, on a clock of milliseconds."""
    if f"{cue}_on" not in record.event_names:
        cues = [name.removesuffix("_on") for name in record.event_names if name.endswith("_on")]
        raise InputError(f"the record has no cue {cue!r}. {suggest(cue, cues)}")
    animal, random = Responder.parse(responder), np.random.default_rng(seed)
    subjects = tuple(_responding(subject, animal, cue, random) for subject in record.subjects)
    return replace(record, subjects=subjects, simulated=True)


def _responding(subject: Subject, animal: Responder, cue: str, random: np.random.Generator) -> Subject:
    sessions, earlier = [], 0
    for session in subject.sessions:
        starts = _bout_starts(session, animal, cue, earlier, random)
        sizes = random.geometric(1 / animal.bout_size, len(starts))
        elapsed = np.cumsum(random.exponential(animal.within_bout_s, sizes.sum()))
        pokes = np.repeat(starts - elapsed[np.cumsum(sizes) - sizes], sizes) + elapsed
        outcomes = np.repeat(session.events.get("outcome", NO_TIMES), animal.collecting)
        collected = outcomes + 0.05 + random.exponential(animal.collecting_s, len(outcomes))
        end_s = session.spans[-1, 1]
        pokes = np.unique(np.concatenate([pokes, collected]).round(3))
        pokes = pokes[pokes < end_s]
        exits = (pokes + 0.001 + random.exponential(animal.visit_s, len(pokes))).round(3)
        visits = {"poke": pokes, "poke_end": np.minimum(exits, np.append(pokes[1:], end_s))}
        sessions.append(replace(session, events={**session.events, **visits}))
        earlier += len(session.events.get(f"{cue}_on", NO_TIMES))
    return replace(subject, sessions=tuple(sessions))


def _bout_starts(
    session: Session, animal: Responder, cue: str, earlier: int, random: np.random.Generator
) -> Floats:
    """A Poisson process whose rate is held constant between the session's events and a fine grid."""
    ons, offs, outcomes = (
        session.events.get(name, NO_TIMES) for name in (f"{cue}_on", f"{cue}_off", "outcome")
    )
    start_s, end_s = session.spans[0, 0], session.spans[-1, 1]
    grid = np.linspace(start_s, end_s, 2 + int(end_s - start_s) * bool(animal.ramp or animal.drift))
    edges = np.sort(np.concatenate([grid, ons, offs, outcomes]))
    middles = (edges[:-1] + edges[1:]) / 2
    shown = np.searchsorted(ons, middles)
    learnt = np.clip((earlier + shown - animal.onset_trial + 1) / animal.growth_trials, 0, 1)
    rates = animal.rate_per_s * (
        1 + (animal.cue_gain - 1) * learnt * (shown > np.searchsorted(offs, middles))
    )
    if animal.drift:
        knots = np.arange(start_s, end_s + DRIFT_STEP_S, DRIFT_STEP_S)
        rates *= np.exp(np.interp(middles, knots, random.normal(0, animal.drift, len(knots))))
    if animal.ramp:
        waited = middles - np.concatenate([[start_s], outcomes])[np.searchsorted(outcomes, middles)]
        rates *= (waited * max(len(outcomes), 1) / (end_s - start_s)) ** animal.ramp
    expected = np.concatenate([[0], np.cumsum(rates * np.diff(edges))])
    evenly = np.sort(random.uniform(0, expected[-1], random.poisson(expected[-1])))
    return np.asarray(np.interp(evenly, expected, edges))
