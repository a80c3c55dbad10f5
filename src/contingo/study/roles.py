"""Which events look like the cue, the outcome and the response, from their timing and their names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from contingo.common.arrays import NO_TIMES, Floats
from contingo.common.text import natural_key
from contingo.readers.log import Log

SESSIONS_EXAMINED, EVENTS_EXAMINED, TIMES_EXAMINED = 8, 30, 5000
STEADY_S, STEADY_SHARE = 0.05, 0.7
SHORTEST_CUE_S, LONGEST_CUE_S = 1, 600
WORDS = {
    "cue": r"(?<!pre)(?<!pre_)(cue|tone|noise|light|stim|(?<![a-z])cs)",
    "outcome": r"pellet|food|feed|reward|reinf|shock|sucrose|solenoid|(?<![a-z])us(?![a-z])",
    "ending": r"(off|out|end|low)\d*$|offset|exit",
    "response": r"poke|lick|press|entry|head|(?<!re)port|response|mag|^left|^right",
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


class _Timing:
    """The commoner events of a few sessions, and which of them follow each other after a steady lag."""

    def __init__(self, logs: Sequence[Log]) -> None:
        self.logs = logs[:: -(-len(logs) // SESSIONS_EXAMINED)]
        self.counts: Counter[str] = Counter()
        for log in self.logs:
            self.counts.update({code: len(times) for code, times in log.events.items()})
        common = [code for code, count in self.counts.most_common(EVENTS_EXAMINED) if count > len(self.logs)]
        self.codes = sorted(common, key=natural_key)
        self.names = {code: name for log in self.logs for code, name in log.code_names.items()}
        lags = {pair: _steady_lag(self.logs, *pair) for pair in permutations(self.codes, 2)}
        self.lags = {pair: lag for pair, lag in lags.items() if lag is not None}

    def sounds_like(self, code: str, role: str) -> bool:
        return bool(re.search(WORDS[role], self.names.get(code, code), re.IGNORECASE))

    def followers(self, cue: str) -> list[str]:
        """What comes a cue's length after it. A wait of most of a cycle is the gap between trials."""
        return [
            later
            for (first, later), lag in self.lags.items()
            if first == cue
            and SHORTEST_CUE_S <= lag <= min(LONGEST_CUE_S, _cycle(self.logs, later) / 2)
            and self.counts[cue] <= 4 * self.counts[later]
        ]

    def earners(self, outcome: str) -> list[str]:
        """The more frequent, unscheduled events on which this one often follows at once."""
        return [
            code
            for code in self.codes
            if self.counts[code] > 1.2 * self.counts[outcome]
            and np.mean(_waits(self.logs, code, outcome) <= STEADY_S) > 0.3
            and not self.followers(code)
        ]


def suggest_roles(logs: Sequence[Log]) -> Roles:
    timing, roles = _Timing(logs), Roles()
    counts, sounds_like = timing.counts, timing.sounds_like
    onsets = [code for code in timing.codes if not sounds_like(code, "ending")]
    cues = [code for code in onsets if timing.followers(code) and not sounds_like(code, "outcome")]
    # What a response earns, and the trial's end then follows, is an operant outcome.
    if any(map(timing.earners, cues)):
        cues = [code for code in cues if sounds_like(code, "cue")]
    if cues:
        roles.cue = max(cues, key=lambda code: (sounds_like(code, "cue"), len(timing.followers(code))))
        outcomes = _cue_ending(timing, roles.cue, roles)
    else:
        outcomes = sorted(
            (code for code in onsets if timing.earners(code)), key=lambda code: not timing.followers(code)
        )
    named = [code for code in onsets if sounds_like(code, "outcome") and not sounds_like(code, "response")]
    if outcomes := [*sorted(named, key=lambda code: len(timing.names.get(code) or code)), *outcomes]:
        roles.outcome = outcomes[0]
        reason = "is named like one" if named else f"follows {roles.cue or 'a response'} steadily"
        roles.grounds.append(f"{roles.outcome} {reason}: the outcome?")
    earners = timing.earners(roles.outcome) if roles.outcome and not roles.cue else []
    scheduled = {roles.outcome, *cues, *(later for cue in cues for later in timing.followers(cue))}
    if free := [code for code in earners or onsets if code not in scheduled]:
        _response(timing, max(free, key=lambda code: (sounds_like(code, "response"), counts[code])), roles)
    return roles


def _cue_ending(timing: _Timing, cue: str, roles: Roles) -> list[str]:
    """Choose the cue's end among its followers, and return those that may be the outcome."""
    followers = timing.followers(cue)
    after = ", ".join(f"{later} after {timing.lags[cue, later]:g} s" for later in followers[:6])
    roles.grounds.append(f"{cue} is steadily followed by {after}: a cue?")
    ends = [
        later
        for later in followers
        if abs(timing.counts[later] - timing.counts[cue]) <= timing.counts[cue] / 50
    ]
    named = [later for later in ends if timing.sounds_like(later, "ending")]
    # A lone follower with no telling name may as well be the outcome.
    if named or (ends and len(followers) > 1):
        roles.cue_off = max(named or ends, key=lambda later: timing.sounds_like(later, "cue"))
    # Where a second code echoes the cue's onset, another echoes its end.
    echoes = {lag for (first, _), lag in timing.lags.items() if first == cue and 0 < lag < SHORTEST_CUE_S}
    return [
        later
        for later in followers
        if later not in (roles.cue_off, *named)
        and timing.lags.get((roles.cue_off or "", later)) not in echoes
    ]


def _response(timing: _Timing, code: str, roles: Roles) -> None:
    partners = [
        other for other in timing.codes if other != code and _visit_share(timing.logs, code, other) > 0.9
    ]
    partner = max(partners, key=lambda other: other.startswith(code), default=None)
    # Visits are shorter than the gaps between them.
    if (
        partner
        and not timing.sounds_like(partner, "ending")
        and _median_wait(timing.logs, partner, code) < _median_wait(timing.logs, code, partner)
    ):
        code, partner = partner, code
    roles.response, roles.response_off = code, partner
    ending = f", and alternates with {partner}" if partner else ""
    roles.grounds.append(f"{code} is frequent and keeps no schedule{ending}: a response?")


def _cycle(logs: Sequence[Log], code: str) -> float:
    return float(
        np.median(np.concatenate([np.diff(log.events.get(code, NO_TIMES)[:TIMES_EXAMINED]) for log in logs]))
    )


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
