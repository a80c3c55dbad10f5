"""Simulated photometry for any record, whose truth is known."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.common.settings import Settings
from contingo.record import Record, Session, Signal
from contingo.record.intervals import require_events

MOST_SAMPLES = 200_000_000
BLEACHING_S = 1800.0
# A transient is over after this many decay times.
DECAYS = 10


class Sensor(Settings):
    """A bleaching signal with spontaneous transients of mean height 1, movement and noise.

    ``responses`` gives the height of the transient that each event evokes. It starts to grow at the event's
    ``onset_trial``, and is full ``growth_trials`` later. The ``control`` channel has the movement alone.
    """

    responses: dict[str, float] = Field(default_factory=dict)
    onset_trial: int = Field(1, ge=1)
    growth_trials: int = Field(1, ge=1)
    rate_hz: float = Field(20.0, ge=1, le=100_000)
    decay_s: float = Field(0.4, ge=0.1, le=60)
    spontaneous_per_s: float = Field(0.3, ge=0, le=100)
    movement: float = Field(0.3, ge=0)
    noise: float = Field(0.2, ge=0)
    seed: int = Field(0, ge=0)


def add_signals(record: Record, sensor: Sensor | Mapping[str, Any]) -> Record:
    """The record with the signals ``signal`` and ``control`` in every session."""
    sensor = Sensor.parse(sensor)
    require_events(record, sensor.responses, "responses")
    spans = [session.spans for subject in record.subjects for session in subject.sessions]
    if (samples := sensor.rate_hz * sum(np.ptp(each) for each in spans)) > MOST_SAMPLES:
        raise InputError(
            f"this would make {samples:,.0f} samples, and the limit is {MOST_SAMPLES:,}. Lower rate_hz."
        )
    random = np.random.default_rng(sensor.seed)
    subjects = []
    for subject in record.subjects:
        seen = dict.fromkeys(sensor.responses, 0)
        sessions = [replace(each, signals=_signals(each, sensor, seen, random)) for each in subject.sessions]
        subjects.append(replace(subject, sessions=tuple(sessions)))
    return replace(record, subjects=tuple(subjects), simulated=True)


def _signals(
    session: Session, sensor: Sensor, seen: dict[str, int], random: np.random.Generator
) -> dict[str, Signal]:
    # The recording outlasts the session, so that the response to its last event is whole.
    times = np.arange(session.spans[0, 0], session.spans[-1, 1] + DECAYS * sensor.decay_s, 1 / sensor.rate_hz)
    impulses = random.gamma(random.poisson(sensor.spontaneous_per_s / sensor.rate_hz, len(times)))
    for name, height in sensor.responses.items():
        events = session.events.get(name, np.empty(0))
        trials = seen[name] + np.arange(1, len(events) + 1)
        grown = np.clip((trials - sensor.onset_trial + 1) / sensor.growth_trials, 0, 1)
        np.add.at(impulses, np.searchsorted(times[:-1], events), height * grown)
        seen[name] += len(events)
    lags = np.arange(DECAYS * sensor.decay_s * sensor.rate_hz + 1) / (sensor.rate_hz * sensor.decay_s)
    transient = np.exp(-lags) - np.exp(-4 * lags)
    movement = sensor.movement * _convolved(
        random.normal(size=len(times)), transient / np.linalg.norm(transient)
    )
    shared = movement + 5 * np.exp((times[0] - times) / BLEACHING_S)
    channels = {"signal": shared + _convolved(impulses, transient / transient.max()), "control": shared / 2}
    return {name: Signal(times, random.normal(values, sensor.noise)) for name, values in channels.items()}


def _convolved(values: Floats, kernel: Floats) -> Floats:
    size = 1 << (len(values) + len(kernel)).bit_length()
    return np.fft.irfft(np.fft.rfft(values, size) * np.fft.rfft(kernel, size), size)[: len(values)]
