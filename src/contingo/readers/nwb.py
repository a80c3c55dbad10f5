"""Neurodata Without Borders, read as plain HDF5: no extension is loaded, and no link is followed out."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.readers.log import Log, split_by_code
from contingo.readers.options import MOST_UNPACKED_BYTES

HDF5_START = b"\x89HDF"
PLACES = ("acquisition", "processing", "stimulus/presentation", "intervals", "events")
MOST_CHANNELS = 32
MOST_DEPTH = 8
NOT_BEHAVIOUR = ("ElectricalSeries", "ImageSeries", "PhotonSeries", "SpikeEventSeries", "ClampSeries")


def read_nwb(path: Path) -> list[Log]:
    import h5py

    with h5py.File(path, "r", locking=False) as file:
        if "session_start_time" not in file:
            raise InputError("this is HDF5, but not NWB. Export its events as a table.")
        general = _datasets(_at(file, "general"))
        animal = _datasets(_at(file, "general/subject"))
        log = Log(
            subject=_text(animal["subject_id"][()]) if "subject_id" in animal else None,
            session=_text(general["session_id"][()]) or None if "session_id" in general else None,
            start=datetime.fromisoformat(_text(_datasets(file)["session_start_time"][()])).replace(
                tzinfo=None
            ),
            subject_details={
                key: _text(animal[key][()]) for key in ("sex", "genotype", "strain") if key in animal
            },
        )

        def report(name: str, link: object) -> None:
            if isinstance(link, h5py.ExternalLink):
                log.note("dropped", f"/{name} is a link to another file, and is not followed.")

        file.visititems_links(report)
        invalid = np.empty((0, 2))
        for place in PLACES:
            for group in _groups(_at(file, place), MOST_DEPTH):
                name, data = group.name.rpartition("/")[2], _datasets(group)
                if group.name == "/intervals/invalid_times":
                    invalid = np.column_stack([_values(data["start_time"]), _values(data["stop_time"])])
                elif data:
                    taken = name in log.events or name in log.signals
                    _read_group(log, group.name.lstrip("/") if taken else name, group, data)
    log.allow_late_clock()
    if len(invalid):
        log.spans = _without(log.begin_s, log.extent()[1], invalid)
    return [log]


def _at(group: Any, path: str) -> Any:
    """The group at a path within this file, or an empty one."""
    for name in path.split("/"):
        group = dict(_members(group)).get(name, {})
    return group


def _members(group: Any) -> Iterator[tuple[str, Any]]:
    import h5py

    for name in group:
        is_outside = isinstance(group.get(name, getlink=True), h5py.ExternalLink)
        if not is_outside and (member := group.get(name)) is not None:
            yield name, member


def _datasets(group: Any) -> dict[str, Any]:
    members = ((name, member) for name, member in _members(group) if hasattr(member, "dtype"))
    return {name: member for name, member in members if not (member.external or member.is_virtual)}


def _groups(group: Any, depth: int) -> Iterator[Any]:
    import h5py

    for name, member in _members(group):
        if (
            depth
            and isinstance(member, h5py.Group)
            and isinstance(group.get(name, getlink=True), h5py.HardLink)
        ):
            yield member
            yield from _groups(member, depth - 1)


def _text(value: Any) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def _values(dataset: Any) -> Any:
    if dataset.nbytes > MOST_UNPACKED_BYTES:
        raise InputError(
            f"{dataset.name} holds over {MOST_UNPACKED_BYTES:,} bytes. Leave it out of the file."
        )
    values = np.atleast_1d(dataset[()])
    return np.array([_text(value) for value in values.ravel()], str) if values.dtype.kind in "OS" else values


def _add_events(log: Log, name: str, times: Floats) -> None:
    timed = np.isfinite(times)
    # A series that was never used holds one placeholder.
    if len(times) > 1 and not timed.all():
        log.note("dropped", f"{np.count_nonzero(~timed)} events of {name!r} have no time.")
    log.events = {**log.events, name: np.sort(np.append(log.events.get(name, []), times[timed]))}


def _read_group(log: Log, name: str, group: Any, data: dict[str, Any]) -> None:
    kind = _text(group.attrs.get("neurodata_type", ""))
    times = [key for key in data if key.endswith(("time", "times"))]
    codes = [
        key for key in data if key.endswith(("index", "code", "codes")) and data[key].dtype.kind in "iuf"
    ]
    words = [key for key in data if key.endswith(("description", "label", "name"))]
    if group.name == "/intervals/trials":
        log.trials = _trials(data)
    elif "start_time" in data and "stop_time" in data:
        _add_events(log, name, _values(data["start_time"]))
        _add_events(log, f"{name}_off", _values(data["stop_time"]))
    elif "timestamp" in data:
        _add_events(log, name, onsets := _values(data["timestamp"]))
        if "duration" in data:
            _add_events(log, f"{name}_off", onsets + _values(data["duration"]))
    elif data.keys() & {"timestamps", "starting_time"} and not kind.endswith(NOT_BEHAVIOUR):
        _series(log, name, kind, group, data)
    elif {"event_times", "event_times_index", "label"} <= data.keys():
        parts = np.split(_values(data["event_times"]), _values(data["event_times_index"]).astype(int))
        for label, part in zip(_values(data["label"]).tolist(), parts, strict=False):
            _add_events(log, label, part)
    elif len(times) == len(codes) == 1 and data[times[0]].shape == data[codes[0]].shape:
        # A lab's own log: times beside codes, with the key in a table of codes and words.
        for code, part in split_by_code(_values(data[times[0]]), _values(data[codes[0]])).items():
            _add_events(log, code, part)
    elif len(codes) == len(words) == 1 and not times:
        key = zip(_values(data[codes[0]]).tolist(), _values(data[words[0]]).tolist(), strict=False)
        log.code_names = {**log.code_names, **{f"{code:.15g}": word for code, word in key}}
    else:
        log.note("dropped", f"{group.name} ({kind or 'no type'}) holds neither events nor a signal.")


def _series(log: Log, name: str, kind: str, group: Any, data: dict[str, Any]) -> None:
    samples = data.get("data")
    if samples is not None and (samples.ndim > 2 or np.prod(samples.shape[1:]) > MOST_CHANNELS):
        log.note("dropped", f"{group.name} has over {MOST_CHANNELS} channels.")
        return
    values = None if samples is None else _values(samples)
    if "timestamps" in data:
        times = _values(data["timestamps"]).astype(float)
    else:
        start = data["starting_time"]
        times = float(start[()]) + np.arange(0 if values is None else len(values)) / float(
            start.attrs["rate"]
        )
    if samples is None or values is None or not values.size:
        _add_events(log, name, times)
    elif len(values) != len(times):
        log.note("dropped", f"{group.name} has {len(values)} values for {len(times)} time stamps.")
    elif kind == "IntervalSeries":
        _add_events(log, name, times[values > 0])
        _add_events(log, f"{name}_off", times[values < 0])
    elif values.dtype.kind == "U" or "labels" in samples.attrs:
        if "labels" in samples.attrs:
            values = np.array([_text(label) for label in samples.attrs["labels"]])[values]
        for label in np.unique(values).tolist():
            _add_events(log, label, times[values == label])
    elif values.ndim == 1 and (
        _text(group.parent.attrs.get("neurodata_type", "")) == "BehavioralEvents"
        or ("timestamps" in data and (values == values[0]).all())
    ):
        _add_events(log, name, times)
        if (values != values[0]).any() and len(log.events[name]) == len(times):
            log.sizes = {**log.sizes, name: values[np.argsort(times, kind="stable")].astype(float)}
    else:
        values = values * float(samples.attrs.get("conversion", 1)) + float(samples.attrs.get("offset", 0))
        channels = values.reshape(len(times), -1).T
        for number, channel in enumerate(channels, 1):
            log.add_signal(name if len(channels) == 1 else f"{name}_{number}", times, channel)


def _trials(data: dict[str, Any]) -> pl.DataFrame:
    """The columns with one plain value a trial."""
    count = len(data["start_time"])
    ragged = {
        name
        for key in data
        if (stem := key.removesuffix("_index")) != key and stem in data
        for name in (key, stem)
    }
    columns = {"start_s": _values(data["start_time"]), "end_s": _values(data["stop_time"])} | {
        name: _values(column)
        for name, column in data.items()
        if column.shape == (count,) and column.dtype.kind in "biufOS" and name not in ragged
    }
    return pl.DataFrame(columns, nan_to_null=True).with_columns(pl.col(pl.String).replace("", None))


def _without(first: float, last: float, invalid: Floats) -> Floats:
    invalid = np.clip(invalid[np.argsort(invalid[:, 0])], first, last)
    starts = np.append(first, np.maximum.accumulate(invalid[:, 1]))
    spans = np.column_stack([starts, np.append(invalid[:, 0], last)])
    return spans[spans[:, 1] > spans[:, 0]]
