"""Experience as trial-based models take it: one observation after another, for one animal at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeVar, cast

import numpy as np

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.errors import InputError
from contingo.common.ticks import TICKS_PER_SECOND
from contingo.models.experience import Experience

MOST_OBSERVATIONS = 30_000_000

Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class Seen:
    """What one animal met. ``present`` has a row for each step and a column for each of ``stimuli``.

    ``asked`` lists the steps whose predictions will be used. A model may skip the others.
    """

    stimuli: tuple[str, ...]
    is_context: Booleans
    present: Booleans
    asked: Integers
    keeps_state: bool
    _kept: dict[str, tuple[Any, Any]] = field(default_factory=dict, init=False, repr=False)

    def history(self) -> Floats:
        """Room for a value for each stimulus before each step. It has no rows when no state is wanted."""
        return np.zeros((len(self.present) * self.keeps_state, len(self.stimuli)))

    def once(self, name: str, prepare: Callable[[], Kept], *parameters: float) -> Kept:
        """What ``prepare`` gives, kept until the ``parameters`` change: a fit runs a model many times."""
        if name not in self._kept or self._kept[name][0] != parameters:
            self._kept[name] = parameters, prepare()
        return cast(Kept, self._kept[name][1])

    def fingerprint(self) -> tuple[Any, ...]:
        """Equal for animals that met exactly the same."""
        return self.stimuli, *[part.tobytes() for part in vars(self).values() if type(part) is np.ndarray]


@dataclass(frozen=True, eq=False)
class Observations(Seen):
    """Each step's outcome (its size, or 0), whether it teaches (a probe does not), and its session from 0."""

    outcome: Floats
    teaches: Booleans
    session: Integers


def observe(
    experience: Experience, bin_s: float | None, wanted: Booleans, keeps_state: bool
) -> Iterator[Observations]:
    """Each animal's observations, asking for its ``wanted`` trials.

    A cue presentation is one observation, and so is an unsignalled outcome. Empty observations of the context
    bring a session up to one for each ``bin_s``, or for each trial. A design's context-alone trials are steps
    that only read the prediction: what they teach is among the observations just named.
    """
    starts, ends, sessions = experience.starts, experience.ends, experience.sessions
    outcomes, presented = experience.outcomes, experience.cued & ~experience.probe
    trial = np.minimum(np.searchsorted(ends, outcomes), len(ends) - 1)
    inside = (outcomes > starts[trial]) & (outcomes <= ends[trial])
    in_probe = (
        experience.probe[trial] & (outcomes > experience.earlier_ends[trial]) & (outcomes <= ends[trial])
    )
    signalled = inside & presented[trial]
    alone = ~signalled & ~in_probe
    size = np.zeros(len(starts))
    np.maximum.at(size, trial[signalled], experience.sizes[signalled])

    # Steps are the trials and the unsignalled outcomes. An outcome at a cue's onset comes before that cue.
    order = np.argsort(np.concatenate([2 * starts + 1, 2 * outcomes[alone]]), kind="stable")
    row = np.concatenate([np.arange(len(starts)), np.full(alone.sum(), -1)])[order]
    session = np.concatenate([experience.session, np.searchsorted(sessions.ends, outcomes[alone])])[order]
    teaches = np.where(row < 0, True, presented[row])
    done = np.concatenate([ends, outcomes[alone]])[order]
    place, session = _spread(experience, bin_s, session, done, teaches, (row < 0) | ~experience.probe[row])

    present = np.zeros((len(session), len(experience.stimuli)), dtype=bool)
    in_context = np.flatnonzero(sessions.context[session] >= 0)
    present[in_context, sessions.context[session[in_context]]] = True
    trial_steps = place[row >= 0]
    present[trial_steps] = experience.present
    outcome, all_teach = np.zeros(len(session)), np.ones(len(session), dtype=bool)
    outcome[place] = np.concatenate([size, experience.sizes[alone]])[order]
    all_teach[place] = teaches

    asked, step_edges = trial_steps[wanted], np.searchsorted(session, sessions.animal_edges)
    asked_edges = np.searchsorted(asked, step_edges).tolist()
    for animal, (first, last) in enumerate(pairwise(step_edges.tolist())):
        met = np.flatnonzero(present[first:last].any(axis=0))
        yield Observations(
            stimuli=tuple([experience.stimuli[index] for index in met.tolist()]),
            is_context=experience.is_context[met],
            present=present[first:last].take(met, axis=1),
            asked=asked[asked_edges[animal] : asked_edges[animal + 1]] - first,
            keeps_state=keeps_state,
            outcome=outcome[first:last],
            teaches=all_teach[first:last],
            session=session[first:last] - sessions.animal_edges[animal],
        )


def _spread(
    experience: Experience,
    bin_s: float | None,
    session: Integers,
    done: Integers,
    teaches: Booleans,
    own: Booleans,
) -> tuple[Integers, Integers]:
    """Put the empty observations where the time passed. Returns the steps' new places, and every session.

    ``done`` is when each step ends, and ``own`` whether it takes a bin of its own.
    """
    ticks, bins = _bins_passed(experience, bin_s)
    sessions = experience.sessions
    at_start = np.interp(sessions.starts, ticks, bins)
    taught = np.bincount(session, teaches, len(at_start)).astype(np.int64)
    empty = np.maximum(_rounded(np.interp(sessions.ends, ticks, bins) - at_start) - taught, 0)
    if (total := empty.sum() + len(session)) > MOST_OBSERVATIONS:
        raise InputError(
            f"this makes {total:,.0f} observations, and the limit is {MOST_OBSERVATIONS:,}. Raise bin_s."
        )
    taught_before = np.cumsum(teaches) - teaches - (np.cumsum(taught) - taught)[session]
    passed = _rounded(np.interp(done, ticks, bins) - at_start[session]) - own - taught_before
    empty_before = np.maximum.accumulate(passed.clip(0, empty[session]) + (np.cumsum(empty) - empty)[session])
    lengths = empty.astype(np.int64) + np.bincount(session, minlength=len(empty))
    return np.arange(len(session)) + empty_before.astype(np.int64), np.repeat(np.arange(len(empty)), lengths)


def _rounded(bins: Floats) -> Floats:
    """Halves go up, whatever rounding error the running sum of bins has gathered."""
    return np.floor(bins + 0.500001)


def _bins_passed(experience: Experience, bin_s: float | None) -> tuple[Integers, Floats]:
    """A clock that counts bins, at the end of each trial and at the edges of each session. Probes stop it."""
    sessions, counted = experience.sessions, ~experience.probe
    lengths = (experience.ends - experience.earlier_ends) * counted
    last_ends = sessions.starts.copy()
    np.maximum.at(last_ends, experience.session, experience.ends)
    tails = sessions.ends - last_ends
    if bin_s is None:
        # A session without trials has no spacing of its own, and takes the record's.
        spacing = lengths.sum() / counted.sum() if counted.any() else np.inf
        gains = [counted * 1.0, tails * (last_ends == sessions.starts) / spacing]
    else:
        gains = [lengths / (bin_s * TICKS_PER_SECOND), tails / (bin_s * TICKS_PER_SECOND)]
    ticks = np.concatenate([sessions.starts, experience.ends, sessions.ends])
    order = np.argsort(ticks, kind="stable")
    return ticks[order], np.cumsum(np.concatenate([np.zeros(len(tails)), *gains])[order])
