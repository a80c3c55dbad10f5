"""Sampled signals on their real time stamps: cleaning them, and cutting them at events."""

from itertools import pairwise
from typing import Literal

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.common.errors import InputError

# A few lost samples are bridged. More are a gap.
LONGEST_BRIDGE_SAMPLES = 4.5
# Bleaching differs between channels, so they are compared only within blocks this long.
CONTROL_BLOCK_S = 10.0


def usable(times_s: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The samples that have both a time and a value, in order of time."""
    known = np.isfinite(times_s) & np.isfinite(values)
    if not known.all():
        times_s, values = times_s[known], values[known]
    if (times_s[1:] < times_s[:-1]).any():
        raise InputError(
            "the signal's time stamps run backwards. Split the recording where its clock restarts."
        )
    return times_s, values


def sample_step_s(times_s: Floats) -> float:
    """The usual time between samples, or 0 where there is none. Stamps repeat in some files."""
    steps = np.diff(times_s[:100_000])
    return float(np.median(steps[steps > 0])) if steps.any() else 0.0


def sample_at(times_s: Floats, values: Floats, wanted_s: Floats, step_s: float) -> Floats:
    """Linear interpolation, and NaN in gaps and outside the recording."""
    starts = _run_starts(times_s, step_s)
    # Rounding must not push a time just outside a run.
    edges = np.column_stack(
        [times_s[starts[:-1]] - step_s / 100, times_s[starts[1:] - 1] + step_s / 100]
    ).ravel()
    return np.where(np.searchsorted(edges, wanted_s) % 2, np.interp(wanted_s, times_s, values), np.nan)


def filtered(
    times_s: Floats, values: Floats, low_pass_hz: float | None, high_pass_hz: float | None
) -> Floats:
    """Second-order Butterworth filters, run both ways so that nothing is delayed, and never across a gap."""
    from scipy.signal import butter, sosfiltfilt

    step_s = sample_step_s(times_s)
    sections = []
    edges: dict[Literal["lowpass", "highpass"], float | None] = {
        "lowpass": low_pass_hz,
        "highpass": high_pass_hz,
    }
    for kind, hertz in edges.items():
        if hertz is not None:
            if hertz * step_s >= 0.5:
                raise InputError(f"a signal sampled at {1 / step_s:g} Hz cannot be filtered at {hertz:g} Hz.")
            sections.append(butter(2, hertz, kind, fs=1 / step_s, output="sos"))
    # A mirror image as long as the slowest filter's period lets it settle before the data begin.
    padding = int(1 / (min(filter(None, (low_pass_hz, high_pass_hz))) * step_s))
    return np.concatenate(
        [
            sosfiltfilt(
                np.vstack(sections), values[start:end], padtype="even", padlen=min(padding, end - start - 1)
            )
            for start, end in pairwise(_run_starts(times_s, step_s))
        ]
    )


def without_control(times_s: Floats, values: Floats, control: Floats) -> Floats:
    """The signal less what a control channel at the same times predicts of it by least squares."""
    starts = np.flatnonzero(np.diff(np.floor(times_s / CONTROL_BLOCK_S), prepend=-np.inf))
    sizes = np.diff(starts, append=len(control))
    movement = control - np.repeat(np.add.reduceat(control, starts) / sizes, sizes)
    # What is left of a constant channel is rounding error.
    if (power := np.einsum("i,i", movement, movement)) <= 1e-24 * np.einsum("i,i", control, control):
        return values
    corrected: Floats = values - np.einsum("i,i", movement, values) / power * (control - control.mean())
    return corrected


def _run_starts(times_s: Floats, step_s: float) -> Integers:
    """Where each stretch without a gap starts, and where the last one ends."""
    gaps = np.flatnonzero(np.diff(times_s) > LONGEST_BRIDGE_SAMPLES * step_s) + 1
    return np.concatenate([[0], gaps, [len(times_s)]])
