"""Which events look like the cue, the outcome and the response, from their timing and their names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.text import natural_key
from contingo.readers.log import NO_TIMES, Log

SESSIONS_EXAMINED, EVENTS_EXAMINED, TIMES_EXAMINED = 8, 30, 5000
STEADY_S, STEADY_SHARE = 0.05, 0.8
SHORTEST_CUE_S, LONGEST_CUE_S = 1, 600
WORDS = {
    "cue": r"(?<!pre)(?<!pre_)(cue|tone|noise|light|stim|(?<![a-z])cs)",
    "outcome": r"pellet|food|feed|reward|reinf|shock|sucrose|solenoid|(?<![a-z])us(?![a-z])",
    "response": r"poke|lick|press|entry|head|port|lever|response|mag",
}


@dataclass
class Roles:
    """Suggestions only. ``grounds`` says what each rests on."""

    cue: str | None = None
    cue_off: str | None = None
    outcome: str | None = None
    response: str | None = None
    response_off: str | None = None
    grounds: list[str] = field(default_factory=list)


def suggest_roles(logs: Sequence[Log]) -> Roles:
    sample = logs[:: -(-len(logs) // SESSIONS_EXAMINED)]
    counts: Counter[str] = Counter()
    for log in sample:
        counts.update({code: len(times) for code, times in log.events.items()})
    codes = sorted(
        (code for code, count in counts.most_common(EVENTS_EXAMINED) if count > len(sample)), key=natural_key
    )
    rig_names = {code: name for log in sample for code, name in log.code_names.items()}

    def sounds_like(code: str, role: str) -> bool:
        return bool(re.search(WORDS[role], rig_names.get(code, code), re.IGNORECASE))

    lags = {
        (a, b): lag for a in codes for b in codes if a != b and (lag := _steady_lag(sample, a, b)) is not None
    }
    timed = {pair: lag for pair, lag in lags.items() if SHORTEST_CUE_S <= lag <= LONGEST_CUE_S}
    scheduled = {code for pair in timed for code in pair}
    roles = Roles()
    if free := [code for code in codes if code not in scheduled or sounds_like(code, "response")]:
        best = max(free, key=lambda code: (sounds_like(code, "response"), counts[code]))
        partner = next(
            (code for code in free if code != best and _visit_share(sample, best, code) > 0.9), None
        )
        roles.response, roles.response_off = best, partner
        if partner and _median_wait(sample, partner, best) < _median_wait(sample, best, partner):
            roles.response, roles.response_off = partner, best
        ending = f", and alternates with {roles.response_off}" if partner else ""
        roles.grounds.append(f"{roles.response} is frequent and keeps no schedule{ending}: a response?")
    followers: list[str] = []
    # A cue that follows a response at once, such as a pump, is part of the outcome.
    if starts := [a for a, _ in timed if (roles.response, a) not in lags and not sounds_like(a, "outcome")]:
        cue = roles.cue = max(
            starts,
            key=lambda code: (
                sounds_like(code, "cue"),
                round(counts[code] / max(counts[a] for a in starts), 1),
            ),
        )
        followers = [b for a, b in timed if a == cue]
        ends = [
            b
            for b in followers
            if abs(counts[b] - counts[cue]) <= counts[cue] / 50 and not sounds_like(b, "outcome")
        ]
        # A lone follower may as well be the outcome, unless its name or the outcome's says otherwise.
        if ends and (len(followers) > 1 or sounds_like(ends[0], "cue")):
            roles.cue_off = max(ends, key=lambda code: sounds_like(code, "cue"))
        after = ", ".join(f"{b} after {timed[cue, b]:g} s" for b in followers[:6])
        roles.grounds.append(f"{cue} is steadily followed by {after}: a cue?")
    earned = [
        b for (a, b), lag in lags.items() if lag < SHORTEST_CUE_S and a in free and counts[b] < counts[a]
    ]
    named = [code for code in codes if sounds_like(code, "outcome")]
    # What follows a copy of the cue's code by just the cue's length is a copy of its end.
    copies = {
        b
        for a, b in timed
        if roles.cue_off
        and (roles.cue, a) in lags
        and (roles.cue, a) not in timed
        and (roles.cue_off, b) in lags
        and lags[roles.cue, a] == lags[roles.cue_off, b] > 0
    }
    taken = {roles.cue, roles.cue_off, roles.response, roles.response_off, *copies}
    if outcomes := [code for code in [*named, *(followers if roles.cue else earned)] if code not in taken]:
        roles.outcome = outcomes[0]
        reason = (
            "is named like one" if outcomes[0] in named else f"follows {roles.cue or 'a response'} steadily"
        )
        roles.grounds.append(f"{outcomes[0]} {reason}: the outcome?")
    return roles


def _waits(logs: Sequence[Log], first: str, second: str) -> Floats:
    """For each second event, the time since the latest first one. Infinite where there was none."""
    waits = [NO_TIMES]
    for log in logs:
        seconds = log.events.get(second, NO_TIMES)[:TIMES_EXAMINED]
        firsts = np.append(-np.inf, log.events.get(first, NO_TIMES)[: 20 * TIMES_EXAMINED])
        waits.append(seconds - firsts[np.searchsorted(firsts, seconds, side="right") - 1])
    return np.concatenate(waits)


def _median_wait(logs: Sequence[Log], first: str, second: str) -> float:
    waits = np.sort(_waits(logs, first, second))
    return float(waits[len(waits) // 2])


def _steady_lag(logs: Sequence[Log], first: str, second: str) -> float | None:
    waits = np.sort(_waits(logs, first, second))
    if len(waits) < 3 or not np.isfinite(lag := waits[len(waits) // 2]):
        return None
    return round(float(lag), 3) if np.mean(np.abs(waits - lag) <= STEADY_S) >= STEADY_SHARE else None


def _visit_share(logs: Sequence[Log], first: str, second: str) -> float:
    """How often two events take turns."""
    turns = [np.empty(0, dtype=bool)]
    for log in logs:
        one, other = (log.events.get(code, NO_TIMES)[:TIMES_EXAMINED] for code in (first, second))
        is_first = np.argsort(np.append(one, other), kind="stable") < len(one)
        turns.append(is_first[1:] != is_first[:-1])
    return float(np.concatenate(turns).sum() / max(sum(map(len, turns)), 1))
