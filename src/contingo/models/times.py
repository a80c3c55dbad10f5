"""Experience as timing-aware models take it: onsets, offsets and outcomes, for one animal at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.ticks import to_seconds
from contingo.models.experience import Experience
from contingo.models.observations import Seen


@dataclass(frozen=True, eq=False)
class Times(Seen):
    """One animal's life in seconds, its sessions laid end to end. Steps are trials, and windows (start, end].

    Spell ``i`` has the stimulus ``spell_stimulus[i]`` on over ``spells_s[i]``; contexts have spells too.
    Nothing may be learned during ``probes_s``, and outcomes in them are left out. ``after_s`` is the real
    time before each of ``sessions_s``, NaN where it is unknown.
    """

    trials_s: Floats
    probes_s: Floats
    spells_s: Floats
    spell_stimulus: Integers
    outcomes_s: Floats
    sizes: Floats
    sessions_s: Floats
    after_s: Floats


def timed(experience: Experience, wanted: Booleans, keeps_state: bool) -> Iterator[Times]:
    """Each animal's times, asking for its ``wanted`` trials."""
    sessions, trial_edges = experience.sessions, experience.trial_edges
    edges = np.column_stack([sessions.starts, sessions.ends])
    trials = np.column_stack([experience.starts, experience.ends])
    probes = np.column_stack([experience.earlier_ends, experience.ends])[experience.probe]
    spells = np.vstack([experience.spells, np.column_stack([sessions.context, edges])[sessions.context >= 0]])
    spells = spells[np.argsort(spells[:, 1], kind="stable")]
    taught = np.searchsorted(probes.ravel(), experience.outcomes) % 2 == 0
    outcomes, sizes = experience.outcomes[taught], experience.sizes[taught]
    origins = np.append(sessions.starts, sessions.ends[-1] + 1)[sessions.animal_edges]
    parts = [np.searchsorted(ticks, origins) for ticks in (probes[:, 0], spells[:, 1], outcomes)]
    for origin, *bounds in zip(
        origins, *map(pairwise, [trial_edges, sessions.animal_edges, *parts]), strict=False
    ):
        own_trials, own_sessions, own_probes, own_spells, own_outcomes = (slice(*pair) for pair in bounds)
        met = np.union1d(spells[own_spells, 0], np.flatnonzero(experience.present[own_trials].any(axis=0)))
        yield Times(
            stimuli=tuple(experience.stimuli[index] for index in met),
            is_context=experience.is_context[met],
            present=experience.present[own_trials].take(met, axis=1),
            asked=np.flatnonzero(wanted[own_trials]),
            keeps_state=keeps_state,
            trials_s=to_seconds(trials[own_trials] - origin),
            probes_s=to_seconds(probes[own_probes] - origin),
            spells_s=to_seconds(spells[own_spells, 1:] - origin),
            spell_stimulus=np.searchsorted(met, spells[own_spells, 0]),
            outcomes_s=to_seconds(outcomes[own_outcomes] - origin),
            sizes=sizes[own_outcomes],
            sessions_s=to_seconds(edges[own_sessions] - origin),
            after_s=sessions.after_s[own_sessions],
        )
