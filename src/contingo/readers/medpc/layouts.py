"""What MED-PC's numbers mean, once the layout is known."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.errors import InputError, suggest
from contingo.readers.log import Log, in_seconds, split_by_code
from contingo.readers.options import ReadOptions

# The header's clock counts whole seconds, and drifts against the program's.
HEADER_SLACK_S, HEADER_SLACK_SHARE = 5, 0.01


def fits_header(last_s: float, header_s: float) -> bool:
    return last_s <= header_s * (1 + HEADER_SLACK_SHARE) + HEADER_SLACK_S


def is_sorted(values: Floats) -> bool:
    return bool((values[1:] >= values[:-1]).all())


def filled(values: Floats) -> Floats:
    """An array without the zeros that pad it, and without a negative label in element 0."""
    used = (values != 0).tobytes().rfind(1) + 1
    return values[int(values[0] < 0) : used] if used else values[:0]


def without_count(values: Floats) -> Floats:
    """Many programs keep the number of entries, or the next free index, in element 0."""
    is_count = len(values) > 1 and (values[0] == len(values) - 1 or values[0] == len(values) > 2)
    return values[1:] if is_count else values


def unpack(values: Floats, layout: str | None, digits: int | None) -> tuple[Floats, Floats]:
    """The times and codes that one array holds together. A value of 0 has no code, and so is no event."""
    values = filled(values)
    if layout != "time+code" or not is_sorted(values[:2]):
        values = without_count(values)
    values = values[values != 0]
    if layout == "time.code":
        times, codes = np.divmod(np.rint(values * 10 ** (digits or 3)), 10 ** (digits or 3))
        return times, codes
    thousandths = np.rint(values * 1000)
    high, low = np.divmod(thousandths, 1000 * 10 ** (digits or 0))
    return (low / 1000, high) if layout == "code+time" else (high, low / 1000)


def paired(times: Floats, codes: Floats) -> tuple[Floats, Floats]:
    """Parallel arrays, up to the last code."""
    count = len(np.trim_zeros(codes, "b"))
    if not len(np.trim_zeros(times, "b")) <= count <= len(times):
        raise InputError(
            f"there are {len(filled(times))} times for {count} codes. Check array and code_array."
        )
    logged = (codes[:count] != 0) | (times[:count] != 0)
    return times[:count][logged], codes[:count][logged]


def raw_events(arrays: Mapping[str, Floats], options: ReadOptions, log: Log) -> dict[str, Floats]:
    """Each event's times in the rig's unit. What was assumed on the way is noted on the log."""
    if options.layout == "arrays":
        return _one_array_an_event(
            {name: _array(arrays, name) for name in options.arrays or []}, options, log
        )
    values = _array(arrays, options.array)
    if options.layout == "parallel":
        times, codes = paired(values, _array(arrays, options.code_array))
    else:
        if (
            options.layout == "time.code"
            and (np.abs(values - values.round(options.digits or 3)) > 1e-7).any()
        ):
            raise InputError(
                f"the codes in array {options.array} have more decimals. Set digits to how many."
            )
        times, codes = unpack(values, options.layout, options.digits)
    return split_by_code(_absolute(times, str(options.array), options), codes)


def interpret(log: Log, options: ReadOptions) -> Log:
    """A log's arrays as events in seconds."""
    read = replace(log, arrays=None, layout=options.layout)
    events = raw_events(log.arrays or {}, options, read)
    read.events = {code: in_seconds(times, options.time_unit_s) for code, times in events.items()}
    return read


def _array(arrays: Mapping[str, Floats], name: str | None) -> Floats:
    if (letter := str(name).upper()) not in arrays:
        raise InputError(f"there is no array {name!r}: is the file cut short? {suggest(letter, arrays)}")
    return arrays[letter]


def _absolute(times: Floats, array: str, options: ReadOptions) -> Floats:
    if options.relative:
        times = np.cumsum(times, dtype=np.float64).round(9)
    # A program may log an event a moment after a later one. A clock that starts again is another matter.
    behind = np.maximum.accumulate(times) - times
    if len(times) and (behind.max() > 0.02 * times.max() or times.min() < 0):
        place = max(int(behind.argmax()), 1)
        raise InputError(
            f"the times in array {array} run backwards, to {times[place - (len(times) < 2)]:g}. Check the "
            "layout and the array. If these are intervals between events, set relative = true."
        )
    return times


def _one_array_an_event(arrays: Mapping[str, Floats], options: ReadOptions, log: Log) -> dict[str, Floats]:
    arrays = {name.upper(): filled(values) for name, values in arrays.items()}
    used = [values for values in arrays.values() if len(values)]
    counted = [values for values in used if len(without_count(values)) < len(values)]
    # One array may start with its own length by chance, but not all, nor out of order.
    counts_first = len(counted) == len(used) > 1 or any(values[0] > values[1] for values in counted)
    if counts_first and not options.relative:
        arrays = {name: without_count(values) for name, values in arrays.items()}
        log.note("assumed", "Element 0 of the arrays holds their length, and is no event.")
    # Where every array starts with 0, the program counts its elements from 1.
    unused_first = len(used) > 1 and all(values[0] == 0 for values in used)
    events = {}
    for name, values in arrays.items():
        times = values if options.relative else values[values != 0]
        if len(times) < len(values):
            at_start = values[0] == 0 and len(times) == len(values) - 1
            if at_start and options.first_zero is None:
                meaning = "an unused element" if unused_first else "an event at 0 s"
                log.note("assumed", f"The 0 that starts array {name} is {meaning}. If not, set first_zero.")
            if at_start and (options.first_zero or ("unused" if unused_first else "event")) == "event":
                times = values
            elif not at_start:
                log.note("assumed", f"The zeros among the times of array {name} stand for no event.")
        events[name] = np.sort(_absolute(times, name, options))
    return events
