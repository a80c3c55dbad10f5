"""Bpod's SessionData, which times each trial from its own start and records nothing between trials."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.readers.log import Log
from contingo.readers.matlab import as_moment, elements


def read_bpod(data: Mapping[str, Any], path: Path) -> list[Log]:
    """Each input is an event, and each state two: ``NAME`` on entry and ``NAME_off`` on leaving."""
    trials = elements(data["RawEvents"]["Trial"], "States", Mapping)
    starts = np.atleast_1d(data["TrialStartTimestamp"]).astype(float)
    if len(trials) != len(starts):
        raise InputError(f"there are {len(trials)} trials but {len(starts)} start times. Copy it again.")
    parts: dict[str, list[Floats]] = defaultdict(list)
    lasts = starts.copy()
    for index, trial in enumerate(trials):
        # An event that did not occur has no field, and a state that was not visited is NaN.
        logged = dict(trial["Events"]) if isinstance(trial.get("Events"), Mapping) else {}
        for state, visits in trial["States"].items():
            logged[state], logged[f"{state}_off"] = np.reshape(visits, (-1, 2)).T
        for name, within in logged.items():
            times = np.round(starts[index] + np.ravel(within), 6)
            parts[name].append(times := times[np.isfinite(times)])
            lasts[index] = times.max(initial=lasts[index])
    ends = np.maximum(lasts, np.atleast_1d(data.get("TrialEndTimestamp", lasts))[: len(starts)])
    starts = np.round(starts, 6)
    ends = np.minimum(ends, np.append(starts[1:], np.inf))
    info = data.get("Info")
    log = Log(
        {name: np.sort(np.concatenate(times)) for name, times in parts.items()},
        spans=np.column_stack([starts, ends]),
        trials=pl.DataFrame({"start_s": starts, "end_s": ends} | _trial_fields(data, len(starts))),
        start=as_moment(info.get("SessionStartTime_MATLAB", ())) if isinstance(info, Mapping) else None,
    )
    _identify(log, path)
    return [log]


def _trial_fields(data: Mapping[str, Any], count: int) -> dict[str, Any]:
    """What the protocol saved for each trial, such as TrialTypes."""
    fields: dict[str, Any] = {}
    for name, values in data.items():
        if isinstance(values, np.ndarray) and values.shape == (count,) and values.dtype.kind in "biuf":
            fields[name] = values.astype(float)
        elif isinstance(values, list) and len(values) == count and all(isinstance(v, str) for v in values):
            fields[name] = values
    return {name: values for name, values in fields.items() if not name.endswith("Timestamp")}


def _identify(log: Log, path: Path) -> None:
    """Bpod saves SUBJECT/PROTOCOL/Session Data/SUBJECT_PROTOCOL_DATE_TIME.mat."""
    if path.parent.name == "Session Data" and len(path.parts) > 3:
        log.subject, log.details = path.parts[-4], {"program": path.parts[-3]}
    elif named := re.fullmatch(r"(.+)_([^_]+)_\d{8}_\d{6}", path.stem):
        log.subject, log.details = named[1], {"program": named[2]}
        if "_" in named[1]:
            log.note(
                "assumed", "The subject is taken from the file's name. If it is wrong, set path_pattern."
            )
