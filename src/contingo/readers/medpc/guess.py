"""Which layout and time unit fit the sessions of one MED-PC program, and on what grounds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import log as logarithm
from typing import Any

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.readers.log import Log
from contingo.readers.medpc.layouts import (
    filled,
    fits_header,
    is_sorted,
    paired,
    raw_events,
    unpack,
    without_count,
)
from contingo.readers.options import ReadOptions

# Each unit, and the share of the header's length that events must fill for no smaller unit to be plausible.
UNITS_S = {1.0: 0.5, 0.1: 0.5, 0.02: 0.75, 0.01: 0.5, 0.002: 0.75, 0.001: 0.5}
SESSIONS_EXAMINED = 12
FEWEST_CODED_EVENTS = 8
MOST_CODES = 200
USUAL_SESSION_S = 3600
LAYOUT_WORDS = {
    "time.code": "{array} holds a time before the point and one of a few codes after it",
    "code+time": "{array} holds code x 10^{digits} + time, and the times rise",
    "time+code": "{array} holds time x 10^{digits} + one of a few codes",
    "parallel": "{array} holds rising times, and {code_array} as many whole numbers of a few kinds",
}


@dataclass
class Guess:
    """Complete options. A question means that they hold a guess which the data cannot confirm."""

    options: ReadOptions
    grounds: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    # Doubts that leave the events which are read unchanged.
    remarks: list[str] = field(default_factory=list)

    def set(self, **keys: Any) -> None:
        unset = {key: value for key, value in keys.items() if getattr(self.options, key) is None}
        self.options = self.options.model_copy(update=unset)


def guess_options(logs: Sequence[Log], given: ReadOptions) -> Guess:
    """Fill in what the user did not say, from sessions spread over the study."""
    guess = Guess(given)
    sample = logs[:: -(-len(logs) // SESSIONS_EXAMINED)]
    if given.arrays:
        guess.set(layout="arrays")
    needed = {"arrays": ["arrays"], "time.code": ["array"], "parallel": ["array", "code_array"]}
    if any(
        getattr(guess.options, key) is None
        for key in needed.get(str(guess.options.layout), ["array", "digits"])
    ):
        _guess_layout(sample, guess)
    if given.time_unit_s is None:
        _guess_unit(sample, guess)
    return guess


def _guess_layout(logs: Sequence[Log], guess: Guess) -> None:
    given = guess.options
    sessions = [log.arrays or {} for log in logs]
    # Each reading is weighed by the number of events that it explains.
    votes: Counter[tuple[tuple[str, Any], ...]] = Counter()
    for arrays in sessions:
        for reading, count in _coded_readings(arrays):
            if all(getattr(given, key) in (None, value) for key, value in reading.items()):
                votes[tuple(reading.items())] += count
    timed, doubtful = _time_arrays(sessions) if given.layout in (None, "arrays") else ({}, [])
    ranked = votes.most_common()
    best = dict(ranked[0][0]) if ranked else {}
    rivals = [count for name, count in timed.items() if name != best.get("array")]
    if ranked and (given.array or ranked[0][1] > max(rivals, default=0)):
        guess.set(**best)
        guess.grounds.append(_describe(best))
        for other, count in ranked[1:]:
            if count > ranked[0][1] / 2:
                guess.questions.append(f"Is the layout right? This fits as well: {_describe(dict(other))}")
        if others := sorted(timed.keys() - {best["array"], best.get("code_array")}):
            guess.remarks.append(f"Do {', '.join(others)} hold events too? They rise, but are left out.")
    elif timed and not given.array:
        guess.set(layout="arrays", arrays=sorted(timed))
        guess.grounds.append(f"{', '.join(sorted(timed))}: rising values with no codes, so one event each.")
        if doubtful:
            guess.remarks.append(
                f"Do {', '.join(doubtful)} hold times too? They rise, but look like tallies or settings."
            )
    else:
        raise InputError(
            "no array looks like event times in a known layout. Which holds them? Set layout and array "
            "(and digits or code_array), or name each array in [events].",
            file=logs[0].file,
        )


def _describe(reading: Mapping[str, Any]) -> str:
    intervals = "; the times do not rise, so they are intervals." if reading.get("relative") else "."
    return "Array " + LAYOUT_WORDS[reading["layout"]].format(**reading) + intervals


def _coded_readings(arrays: Mapping[str, Floats]) -> Iterator[tuple[dict[str, Any], int]]:
    for name, whole in arrays.items():
        values = without_count(filled(whole))
        values = values[values != 0]
        if len(values) < FEWEST_CODED_EVENTS or values.min() < 0 or values.max() > 1e12:
            continue
        times, codes = unpack(whole, "time.code", None)
        if _are_codes(codes, 1000):
            if _rises(times):
                yield {"layout": "time.code", "array": name}, len(times)
            elif len(times) >= 50 and len(np.unique(times)) > 10 and not _leading_digits(whole):
                yield {"layout": "time.code", "array": name, "relative": True}, len(times)
        if digits := _leading_digits(whole):
            yield {"layout": "code+time", "array": name, "digits": digits}, len(values)
        elif not codes.any() and (digits := _trailing_digits(whole)):
            yield {"layout": "time+code", "array": name, "digits": digits}, len(values)
        elif _rises(values) and not _is_tally(values):
            for other, partner in arrays.items():
                with suppress(InputError):
                    times, codes = paired(whole, partner)
                    if _rises(times) and (codes % 1 == 0).all() and _are_codes(codes):
                        yield {"layout": "parallel", "array": name, "code_array": other}, len(times)


def _rises(times: Floats) -> bool:
    """Sorted but for a few events logged a moment late, and not stuck on a few values."""
    behind = np.maximum.accumulate(times) - times
    varied = len(np.unique(times)) > len(times) / 5
    return bool(varied and np.mean(behind > 0) <= 0.05 and behind.max() <= 0.01 * times.max())


def _are_codes(codes: Floats, below: int | None = None) -> bool:
    """A few kinds that keep recurring. The last digits of plain times instead take every value, 0 too."""
    kinds = len(np.unique(codes))
    if not 2 <= kinds <= min(MOST_CODES, len(codes) / 2) or np.count_nonzero(np.diff(codes)) < kinds:
        return False
    if np.mean(codes <= 0) > 0.01:
        return False
    if below is None:
        return True
    possible = below // np.gcd.reduce(np.append(codes.astype(np.int64), below))
    expected = possible * (1 - (1 - 1 / possible) ** len(codes))
    return bool(kinds < 0.6 * expected or (codes.all() and len(codes) > 10 * possible))


def _leading_digits(values: Floats) -> int | None:
    if not _rises(without_count(filled(values))):
        for digits in range(9, 2, -1):
            times, codes = unpack(values, "code+time", digits)
            if _are_codes(codes) and _rises(times):
                return digits
    return None


def _trailing_digits(values: Floats) -> int | None:
    """The code ends where the digits begin to take all ten values about equally."""
    for digits in range(1, 6):
        times, codes = unpack(values, "time+code", digits)
        shares = np.unique(np.unique(times) % 10, return_counts=True)[1]
        if len(shares) >= 8 and shares.max() < 0.3 * shares.sum():
            return digits if _rises(times) and _are_codes(codes, 10**digits) else None
    return None


def _is_tally(values: Floats) -> bool:
    """Whole numbers that creep up, like trial numbers and running totals."""
    return bool((values % 1 == 0).all() and len(values) > 1 and np.median(np.diff(values)) <= 1)


def _time_arrays(sessions: Sequence[Mapping[str, Floats]]) -> tuple[dict[str, int], list[str]]:
    """The arrays that hold plain times, with their number of values, and those that only might."""
    rising: dict[str, list[Floats]] = {}
    disordered: Counter[str] = Counter()
    for arrays in sessions:
        for name, whole in arrays.items():
            values = filled(whole)
            times = (values if is_sorted(values) else without_count(values)).copy()
            if len(times := times[times != 0]) and len(whole) > 1:
                if times.min() > 0 and _rises(times) and len(np.unique(times)) > len(times) / 2:
                    rising.setdefault(name, []).append(times)
                else:
                    disordered[name] += 1
    rising = {name: found for name, found in rising.items() if disordered[name] <= len(found) / 5}
    likely = {
        name: found
        for name, found in rising.items()
        if len(longest := max(found, key=len)) >= 3 and not _is_tally(longest)
    }
    counts = {name: sum(map(len, found)) for name, found in likely.items()}
    lasts = {name: max(times[-1] for times in found) for name, found in likely.items()}
    reach = lasts[max(counts, key=lambda name: counts[name])] if counts else 0
    # Whole numbers far from the range of the busiest array are counts or settings.
    timed = {
        name: counts[name]
        for name, found in likely.items()
        if reach / 5 <= lasts[name] <= reach * 5 or any((times % 1).any() for times in found)
    }
    return timed, sorted(rising.keys() - timed.keys())


def _guess_unit(logs: Sequence[Log], guess: Guess) -> None:
    reaches, fractional, problems = [], False, []
    for log in logs:
        try:
            events = raw_events(log.arrays or {}, guess.options, replace(log))
        except InputError as error:
            problems.append(error.in_file(log.file))
            continue
        fractional |= any((times % 1).any() for times in events.values())
        if last := max((float(times[-1]) for times in events.values() if len(times)), default=0):
            reaches.append((last, log.header_s))
    if problems and not reaches:
        raise problems[0]
    timed = [(last, header_s) for last, header_s in reaches if header_s]
    fitting = [
        unit for unit in UNITS_S if timed and np.mean([fits_header(t * unit, s) for t, s in timed]) >= 0.8
    ]
    if not fitting:
        last = max((last for last, _ in reaches), default=USUAL_SESSION_S)
        unit = 1.0 if fractional else min(UNITS_S, key=lambda u: abs(logarithm(last * u / USUAL_SESSION_S)))
        cause = "No usual unit fits the header's length" if timed else "The header gives no session length"
        guess.questions.append(
            f"What is the time unit? {cause}. With {unit:g} s, the last event comes at {last * unit:.0f} s."
        )
    else:
        unit = fitting[0]
        last, header_s = max(
            (pair for pair in timed if fits_header(pair[0] * unit, pair[1])),
            key=lambda pair: pair[0] / pair[1],
        )
        evidence = (
            f"With {unit:g} s, the last event comes at {last * unit:.0f} s of the header's {header_s:.0f} s"
        )
        # Ticks are whole numbers, so fractions mean seconds, unless minutes fit too.
        if last * unit / header_s >= (1 / 50 if fractional and unit == 1 else UNITS_S[unit]):
            guess.grounds.append(f"{evidence}.")
        else:
            guess.questions.append(f"What is the time unit? {evidence}, so other units fit too.")
    guess.set(time_unit_s=unit)
