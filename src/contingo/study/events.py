"""The ``[events]`` table: names for a rig's codes, and events that the rig did not log."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from pydantic import Field, model_validator

from contingo.common.arrays import NO_TIMES, Floats
from contingo.common.errors import InputError, suggest
from contingo.common.settings import Settings, Texts
from contingo.readers.log import Log, in_seconds
from contingo.record import Note


class EventRule(Settings):
    """``poke = 1012``, ``press = [100, 110]`` or ``cue_off = { from = "cue_on", after_s = 10 }``."""

    sources: Texts = Field(alias="from", min_length=1)
    after_s: float | None = Field(None, gt=-1e9, lt=1e9)

    @model_validator(mode="wrap")
    @classmethod
    def _bare_codes(cls, value: Any, handler: Any) -> Any:
        return handler(value if isinstance(value, Mapping | cls) else {"from": value, "after_s": None})


def code_key(code: str) -> str:
    """Codes match whatever their letter case, and 7, 007 and 7.0 are one code."""
    return (
        re.sub(r"^0*(\d+)(\.0*)?$", r"\1", code) if len(code) < 40 and code[:1].isdigit() else code.casefold()
    )


def name_events(
    logs: Sequence[Log], rules: Mapping[str, EventRule], unit_s: float | None
) -> tuple[list[Log], set[str]]:
    """The logs with their events named, and the codes of the rules that were found in them."""
    # A rule may rest on other rules. Its own name among its sources is the rig's event of that name.
    needs = {
        name: [s for s in rule.sources if s in rules and s != name and rule.after_s is not None]
        for name, rule in rules.items()
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise InputError(f"events: {' and '.join(error.args[1][1:])} are derived from each other.") from None
    found: set[str] = set()
    return [_named(log, rules, order, needs, unit_s, found) for log in logs], found


def check_found(rules: Mapping[str, EventRule], found: set[str], known: set[str], notes: list[Note]) -> None:
    """A code that no session holds is most often a slip."""
    for name, rule in rules.items():
        for code in rule.sources:
            if code not in found and not (name in found and code != name):
                remedy = suggest(code, known | rules.keys() - {name})
                problem = f"events.{name}: no session holds {code!r}. {remedy}"
                if rule.after_s is not None:
                    raise InputError(problem)
                notes.append(Note("caution", problem))


def _named(
    log: Log,
    rules: Mapping[str, EventRule],
    order: Sequence[str],
    needs: Mapping[str, Sequence[str]],
    unit_s: float | None,
    found: set[str],
) -> Log:
    codes = defaultdict(list)
    for code in log.events:
        for key in dict.fromkeys([code_key(code), code_key(log.code_names.get(code, code))]):
            codes[key].append(code)

    def logged(source: str) -> list[str]:
        return [source] if source in log.events and len(source) == 1 else codes.get(code_key(source), [])

    renamed = {c for rule in rules.values() if rule.after_s is None for s in rule.sources for c in logged(s)}
    kept = {log.code_names.get(code, code): code for code in log.events if code not in renamed}
    named = replace(log)
    events = {name: log.events[code] for name, code in kept.items()}
    sizes = {name: log.sizes[code] for name, code in kept.items() if code in log.sizes}
    for name in order:
        rule = rules[name]
        parts = []
        for source in rule.sources:
            if source in needs[name]:
                parts.append((events[source], sizes.get(source)))
            elif logged(source):
                parts += [(log.events[code], log.sizes.get(code)) for code in logged(source)]
            elif (
                log.trials is not None
                and source in log.trials.columns
                and log.trials[source].dtype.is_numeric()
            ):
                times = log.trials[source].cast(float).drop_nulls().drop_nans().sort().to_numpy()
                parts.append((times if source in ("start_s", "end_s") else in_seconds(times, unit_s), None))
            else:
                continue
            found.add(source)
        if name in kept and (log.converted or rule.after_s is None):
            found.add(name)
            parts = [*([] if log.converted else parts), (events[name], sizes.get(name))]
        elif rule.after_s is not None:
            if name in kept and name not in rule.sources:
                named.note("dropped", f"The derived {name!r} replaces the logged event of that name.")
            parts = [(np.round(times + rule.after_s, 9), size) for times, size in parts]
        events[name], size = union(parts)
        sizes = {key: value for key, value in (sizes | {name: size}).items() if value is not None}
        if len(events[name]) < sum(len(times) for times, _ in parts):
            named.note("assumed", f"Where two codes of {name!r} share a time, they count as one event.")
    named.events, named.sizes, named.code_names = events, sizes, {}
    if log.spans is None and log.header_s and named.extent()[1] > max(log.header_s, log.extent()[1]):
        # The session was over before a derived event was due.
        named.spans = np.array([[log.begin_s, log.extent()[1]]])
    return named


def union(parts: Sequence[tuple[Floats, Floats | None]]) -> tuple[Floats, Floats | None]:
    """Several series of times, with any sizes, as one. A time in two series is one event."""
    if len(parts) <= 1:
        return parts[0] if parts else (NO_TIMES, None)
    times = np.concatenate([each for each, _ in parts])
    # Repeats within one series are separate events, so each is numbered before the series are compared.
    repeats = np.concatenate([np.arange(len(each)) - np.searchsorted(each, each) for each, _ in parts])
    order = np.lexsort((repeats, times))
    order = order[(np.diff(times[order], prepend=-np.inf) > 0) | (np.diff(repeats[order], prepend=0) > 0)]
    if all(size is None for _, size in parts):
        return times[order], None
    sizes = np.concatenate([np.full(len(each), np.nan) if size is None else size for each, size in parts])
    return times[order], sizes[order]
