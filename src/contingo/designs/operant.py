"""An operant design as a record: what simulated responders do, and what that earns them."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.seeds import named_stream
from contingo.designs.protocol import FIRST_DAY, OUTCOME
from contingo.designs.schedules import OperantDesign, OperantGroup, OperantResponder
from contingo.record import Record, Session, Subject

RESPONSE = "response"


def operant_record(design: OperantDesign | Mapping[str, Any]) -> Record:
    """Run the schedules. Sessions have the events ``response``, ``outcome`` and each of ``other_responses``.

    A yoked animal's partner is named in its ``yoked_to`` detail.

    >>> groups = {"earned": "VI 30", "control": {"yoked_to": "earned"}}
    >>> record = operant_record({"groups": groups, "animals": 5})
    """
    design = OperantDesign.parse(design)
    groups: dict[str, list[Subject]] = {}
    for name, group in sorted(design.groups.items(), key=lambda item: bool(item[1].yoked_to)):
        # Each group has its own stream, so adding a group changes no other group's events.
        random = named_stream(design.seed, name)
        partners = groups[group.yoked_to] if group.yoked_to else [None] * design.animals
        groups[name] = [
            Subject(
                f"{name}_{number:0{len(str(design.animals))}}",
                tuple(_session(design, group, day, partner, random) for day in range(design.sessions)),
                name,
                {"yoked_to": partner.name} if partner else {},
            )
            for number, partner in enumerate(partners, 1)
        ]
    return Record(tuple(subject for name in design.groups for subject in groups[name]), simulated=True)


def _session(
    design: OperantDesign, group: OperantGroup, day: int, partner: Subject | None, random: np.random.Generator
) -> Session:
    def logged(times: Floats) -> Floats:
        ticks = (np.round(times / design.tick_s) * design.tick_s).round(6)
        return ticks[ticks <= design.session_s]

    responders = {RESPONSE: group.responder or design.responder, **design.other_responses}
    events = {name: logged(bouts(each, design.session_s, random)) for name, each in responders.items()}
    if partner:
        events[OUTCOME] = partner.sessions[day].events[OUTCOME]
    else:
        outcomes = [earned(events[RESPONSE], group, random), _free(group, design.session_s, random)]
        events[OUTCOME] = logged(np.sort(np.concatenate(outcomes)))
    spans = np.array([[0.0, design.session_s]])
    return Session(str(day + 1), events, spans, start=FIRST_DAY + timedelta(days=day))


def bouts(responder: OperantResponder, length_s: float, random: np.random.Generator) -> Floats:
    """The times of a responder's responses."""
    times, count = np.zeros(1), int(1.2 * length_s * responder.per_s) + 20
    while times[-1] <= length_s:
        opens_bout = random.random(count) < 1 / responder.bout_responses
        opens_bout[0] |= len(times) == 1
        waits = random.exponential(np.where(opens_bout, responder.bout_every_s, responder.within_bout_s))
        times = np.append(times, times[-1] + np.cumsum(waits))
    return times[1 : np.searchsorted(times, length_s, side="right")]


def earned(responses: Floats, group: OperantGroup, random: np.random.Generator) -> Floats:
    """The outcomes that these responses earn. Each ratio or interval starts when the last outcome arrives."""
    kind, _, value = group.schedule.partition(" ")
    outcomes, since, free = [], 0.0, 0
    while kind != "EXT":
        if kind in ("FR", "VR"):
            paid = free + int(float(value) if kind == "FR" else random.geometric(1 / float(value))) - 1
        else:
            armed = since + (float(value) if kind == "FI" else random.exponential(float(value)))
            paid = max(free, int(responses.searchsorted(round(armed, 6))))
        if paid >= len(responses):
            break
        outcomes.append(since := round(float(responses[paid]) + group.delay_s, 6))
        free = int(responses.searchsorted(since, side="right")) if group.delay_s else paid + 1
    return np.array(outcomes)


def _free(group: OperantGroup, length_s: float, random: np.random.Generator) -> Floats:
    if group.free_every_s is None:
        return np.empty(0)
    if group.free_evenly:
        return np.arange(1.0, length_s // group.free_every_s + 1) * group.free_every_s
    return random.uniform(0, length_s, random.poisson(length_s / group.free_every_s))
