"""A design as a record: what each simulated animal is shown, and when."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.seeds import named_stream
from contingo.designs.design import Design, Group, SessionPlan, Timing
from contingo.designs.notation import CONTEXT, TrialType, cues_text
from contingo.record import Record, Session, Subject

OUTCOME = "outcome"
FIRST_DAY = datetime(2000, 1, 1)


def design_record(design: Design | Mapping[str, Any]) -> Record:
    """Run a protocol, without any animal's responses. The same design and ``seed`` give the same record.

    Sessions have the events ``<cue>_on``, ``<cue>_off`` and ``outcome``, and a ``trials`` table: ``label``,
    ``cues``, ``probe``, ``in_context``, ``outcome`` (its size, or 0), ``start_s`` (cue onset) and ``end_s``.

    >>> record = design_record({"groups": {"paired": ["40T+"]}, "timing": {"cue_s": 10}, "animals": 8})
    """
    design = Design.parse(design)
    subjects = [
        subject for name, group in design.groups.items() for subject in _subjects(design, name, group)
    ]
    return Record(tuple(subjects), simulated=True)


def _subjects(design: Design, name: str, group: Group) -> Iterator[Subject]:
    # Each group has its own stream, so adding a group changes no other group's trials.
    random = named_stream(design.seed, name)
    animals = group.animals or design.animals
    lives: list[list[Session]] = [[] for _ in range(animals)]
    clocks_s = [0.0] * animals
    for plan in group.sessions:
        runs = _runs(
            plan, design.timing_of(group, plan), group.context_of(plan), animals * plan.repeat, random
        )
        for run, parts in enumerate(runs):
            life = lives[animal := run % animals]
            clocks_s[animal] += plan.after_s if life else 0.0
            start = FIRST_DAY + timedelta(seconds=clocks_s[animal])
            life.append(Session(str(len(life) + 1), start=start, phase=plan.phase, **parts))
            clocks_s[animal] += float(parts["spans"][0, 1])
    details = {"lesion": "context"} if group.lesion or not design.context else {}
    for number, life in enumerate(lives, 1):
        yield Subject(f"{name}_{number:0{len(str(animals))}}", tuple(life), name, details)


def _runs(
    plan: SessionPlan, timing: Timing, context: str, runs: int, random: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """The parts of a Session for each run of one plan. All runs are drawn at once, one a row."""
    written = [kind for block in plan.blocks for kind in block.types]
    kinds = [_without(kind, context) for kind in written]
    order = _order(plan, runs, random)
    periods = np.array([max(len(kind.periods), 1) for kind in kinds])[order]
    intervals = timing.trial_s - timing.busy_s(periods)
    if timing.interval == "exponential":
        intervals = np.maximum(random.exponential(intervals).round(3), 0.001)
    ends = np.cumsum(intervals + timing.busy_s(periods), axis=1).round(6)
    starts = (ends - timing.busy_s(periods)).round(6)

    events: dict[str, list[Floats]] = {}
    for cue in sorted({cue for kind in kinds for cues in kind.periods for cue in cues}):
        for edge, switches in zip(("on", "off"), _switches(kinds, cue), strict=True):
            times = (starts[:, :, None] + timing.cue_s * np.arange(switches.shape[1])).round(6)
            events[f"{cue}_{edge}"] = list(times[switches[order]].reshape(runs, -1))
    sizes = np.array([kind.outcome for kind in kinds])[order]
    outcomes = (ends + min(timing.trace_s, 0.0))[sizes > 0].reshape(runs, -1)
    outcome_sizes = sizes[sizes > 0].reshape(runs, -1)
    sized = bool((outcome_sizes != 1).any())

    described = {
        "label": [kind.label for kind in written],
        "cues": [cues_text(kind.periods) for kind in kinds],
        "probe": [kind.probe for kind in kinds],
        # A cue is tested away from the training context unless the design names one.
        "in_context": [
            not (kind.probe and kind.periods) or plan.context is not None or kind != as_written
            for kind, as_written in zip(kinds, written, strict=True)
        ],
    }
    times_and_sizes = {"outcome": sizes.ravel(), "start_s": starts.ravel(), "end_s": ends.ravel()}
    table = pl.DataFrame(described)[order.ravel()].hstack(pl.DataFrame(times_and_sizes))
    cue_ends = starts + timing.cue_s * np.array([len(kind.periods) for kind in kinds])[order]
    has_background = timing.background_per_s > 0 and not all(kind.probe for kind in kinds)
    for run in range(runs):
        delivered, size = outcomes[run], outcome_sizes[run]
        if has_background:
            extra = _background(timing, ends[run, -1], starts[run], cue_ends[run], random)
            delivered, size = np.append(delivered, extra), np.append(size, np.ones(len(extra)))
            delivered, size = np.sort(delivered), size[np.argsort(delivered)]
        yield {
            "events": {event: times[run] for event, times in events.items()} | {OUTCOME: delivered},
            "sizes": {OUTCOME: size} if sized else {},
            "spans": np.array([[0.0, ends[run, -1]]]),
            "trials": table.slice(run * order.shape[1], order.shape[1]),
            "context": context,
        }


def _without(kind: TrialType, context: str) -> TrialType:
    """A trial may name its context, which is then no cue."""
    periods = (tuple(cue for cue in cues if cue not in (context, CONTEXT)) for cues in kind.periods)
    return replace(kind, periods=tuple(filter(None, periods)))


def _order(plan: SessionPlan, runs: int, random: np.random.Generator) -> Integers:
    parts, first = [], 0
    for block in plan.blocks:
        part = np.tile(block.order() + first, (runs, 1))
        parts.append(random.permuted(part, axis=1) if block.shuffled else part)
        first += len(block.types)
    return np.hstack(parts)


def _switches(kinds: list[TrialType], cue: str) -> tuple[Booleans, Booleans]:
    """For each trial type and each edge between periods: does the cue go on there, and does it go off?"""
    changes = np.zeros((len(kinds), max(len(kind.periods) for kind in kinds) + 1), dtype=np.int64)
    for row, kind in enumerate(kinds):
        for edge, (before, after) in enumerate(pairwise([(), *kind.periods, ()])):
            changes[row, edge] = (cue in after) - (cue in before)
    return changes > 0, changes < 0


def _background(
    timing: Timing, length_s: float, cue_starts: Floats, cue_ends: Floats, random: np.random.Generator
) -> Floats:
    """Outcomes at random times, at a constant rate."""
    times = random.uniform(0, length_s, random.poisson(timing.background_per_s * length_s)).round(6)
    if timing.background_in_cue:
        return times
    trial = np.searchsorted(cue_starts, times) - 1
    return times[(trial < 0) | (times > cue_ends[trial])]
