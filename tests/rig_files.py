"""Simulated rig files with known contents, and shorthands for reading them."""

import json
import tomllib

import numpy as np

from contingo.study.sources import RecordSettings, load_record


def medpc(arrays, subject="R1", date="03/14/24", start="10:00:00", end="11:00:00", per_row=5, **header):
    header = {"End Date": date, "Box": 1, "MSN": "PAV"} | header
    text = f"Start Date: {date}\nSubject: {subject}\nStart Time: {start}\nEnd Time: {end}\n"
    text += "".join(f"{key}: {value}\n" for key, value in header.items()) + "A:       7.000\n"
    for name, values in arrays.items():
        text += f"{name}:\n"
        for first in range(0, len(values), per_row):
            text += f"{first:6}:" + "".join(f" {v:12.3f}" for v in values[first : first + per_row]) + "\n"
    return text


def conditioning(seed=0):
    """Codes and times in seconds of an hour with 30 cues: 1 on, 2 off, 3 food, 4 head in, 5 head out."""
    random = np.random.default_rng(seed)
    cues = np.arange(30) * 117.0 + 40 + random.integers(0, 40, 30)
    entries = np.sort(random.choice(np.arange(10, 35000, 7), 300, replace=False)) / 10
    return {"1": cues, "2": cues + 10, "3": cues[::2] + 10, "4": entries, "5": np.round(entries + 0.3, 1)}


def in_order(events):
    times = np.concatenate(list(events.values()))
    codes = np.concatenate([np.full(len(each), int(code)) for code, each in events.items()])
    order = np.argsort(times, kind="stable")
    return times[order], codes[order]


def ppd(channels, lines, **header):
    header = {"subject_ID": "m1", "date_time": "2024-03-14T10:00:00", "mode": "2 colour time div."} | header
    header = {"sampling_rate": 100, "volts_per_division": [0.5, 0.5], "version": 0.3} | header
    words = (np.array(channels).T << 1 | np.array(lines).T).astype("<u2")
    text = json.dumps(header).encode()
    return len(text).to_bytes(2, "little") + text + words.tobytes()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def study(folder, text, files=None, cache=None):
    write(folder, files or {})
    return load_record(RecordSettings.parse(tomllib.loads(text)), folder, cache)


def one_file(folder, content, keys="", name="data.txt"):
    return study(folder, f'[[data]]\nfiles = "{name}"\n{keys}', {name: content})


def only(record):
    ((session,),) = [subject.sessions for subject in record.subjects]
    return session


def listed(session):
    return {name: times.tolist() for name, times in session.events.items()}


def counts(session):
    return {name: len(times) for name, times in session.events.items()}


def said(record, kind=None):
    return "\n".join(f"{n.subject} {n.file} {n.reason}" for n in record.notes if kind in (None, n.kind))
