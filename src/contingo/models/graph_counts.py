"""What the graph models need of an animal's observations: how often each set of causes met the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.errors import InputError
from contingo.models.observations import Observations

MOST_CAUSES = 12
MOST_COUNTS = 50_000_000
MOST_SUMMED_TERMS = 500_000_000
BY_ROW = ("outcomes", "blanks", "tested", "cued", "in_context", "edge_counts", "in_any_context", "everywhere")


@dataclass(frozen=True, eq=False)
class Counts:
    """One row for each asked step, counting what came before it. Steps that ask the same share a ``row``.

    Causes are the Background, the contexts (one even under a lesion), then the cues. ``patterns`` are bit
    masks of causes, and ``tested`` says which are present at the step. ``cued`` counts each cue's
    observations in the context tested, out of ``in_context``. ``edge_counts`` has the same over all contexts,
    and ``everywhere`` the count of all observations.
    """

    names: tuple[str, ...]
    is_cue: Booleans
    row: Integers
    patterns: Integers
    outcomes: Floats
    blanks: Floats
    tested: Booleans
    cued: Floats
    in_context: Floats
    edge_counts: Floats
    in_any_context: Floats
    everywhere: Floats


def count_observations(
    seen: Observations, outside_bins: int, first: bool = True, later: bool = True
) -> Counts:
    """Count the ``first`` session that teaches anything, with the bins outside it, and the ``later`` ones."""
    contexts, cues = np.flatnonzero(seen.is_context), np.flatnonzero(~seen.is_context)
    context_names = [seen.stimuli[index] for index in contexts] or ["Context"]
    names = ("Background", *context_names, *(seen.stimuli[index] for index in cues))
    if len(names) - 1 > MOST_CAUSES:
        raise InputError(
            f"an animal meets {len(names) - 1} cues and contexts, and this model takes {MOST_CAUSES}."
        )
    bits, is_cue = np.zeros(len(seen.stimuli), dtype=np.int64), np.arange(len(names)) > len(context_names)
    bits[contexts], bits[cues] = 2 << np.arange(len(contexts)), 1 << np.flatnonzero(is_cue)
    masks = seen.present @ bits + 1
    in_first = seen.session == seen.session[np.argmax(seen.teaches)]
    steps = np.flatnonzero(seen.teaches & np.where(in_first, first, later))
    patterns, pattern = np.unique(np.append(masks[steps], 1), return_inverse=True)
    keys, row = np.unique(
        np.searchsorted(steps, seen.asked) << len(names) | masks[seen.asked], return_inverse=True
    )
    passed, row_masks = keys >> len(names), keys & ((1 << len(names)) - 1)
    check_size(len(keys) * len(patterns), MOST_COUNTS)

    counts = np.zeros((2, len(keys) + 1, len(patterns)))
    first_row = np.searchsorted(passed, np.arange(len(steps)), side="right")
    np.add.at(counts, ((seen.outcome[steps] == 0) * 1, first_row, pattern[:-1]), 1)
    counts[1, 0, 0] += outside_bins * first
    outcomes, blanks = np.cumsum(counts, axis=1)[:, :-1].copy()
    return counts_of(names, is_cue, row, patterns, outcomes, blanks, row_masks)


def counts_of(
    names: tuple[str, ...],
    is_cue: Booleans,
    row: Integers,
    patterns: Integers,
    outcomes: Floats,
    blanks: Floats,
    row_masks: Integers,
) -> Counts:
    present, tested = ((mask[:, None] >> np.arange(len(names)) & 1) > 0 for mask in (patterns, row_masks))
    is_context, totals = ~is_cue & (np.arange(len(names)) > 0), outcomes + blanks
    check_size(int(outcomes.sum()), MOST_SUMMED_TERMS)
    here, anywhere = totals * ((tested & is_context) @ present.T), totals * (present @ is_context)
    return Counts(
        *(names, is_cue, row, patterns, outcomes, blanks, tested & (is_cue | is_context)),
        cued=here @ (present & is_cue),
        in_context=here.sum(axis=1, keepdims=True),
        edge_counts=anywhere @ (present & is_cue),
        in_any_context=anywhere.sum(axis=1, keepdims=True),
        everywhere=totals.sum(axis=1, keepdims=True),
    )


def pool(animals: Sequence[Counts]) -> tuple[list[Counts], Integers]:
    """Stack the rows of animals with the same causes and patterns, and say where each asked step went."""
    alike: dict[tuple[bytes, bytes], list[int]] = {}
    for animal, counts in enumerate(animals):
        alike.setdefault((counts.is_cue.tobytes(), counts.patterns.tobytes()), []).append(animal)
    pools = []
    for own in alike.values():
        stacked: dict[str, Any] = {
            name: np.vstack([getattr(animals[animal], name) for animal in own]) for name in BY_ROW
        }
        pools.append(replace(animals[own[0]], **stacked))
    order = [animal for own in alike.values() for animal in own]
    firsts = dict(
        zip(order, np.cumsum([0, *(len(animals[animal].outcomes) for animal in order)]), strict=False)
    )
    return pools, np.concatenate([firsts[animal] + counts.row for animal, counts in enumerate(animals)])


def check_size(size: int, most: int) -> None:
    if size > most:
        raise InputError(
            f"weighing every graph at every trial would take {size:,} terms, and the limit is {most:,}. "
            'Use fewer trials or cues, or predict = "probes".'
        )
