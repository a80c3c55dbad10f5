"""Photometry evidence: false alarms on signals cut at sham times, and speed."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from measuring import cpu_s, show
from scipy import signal

from contingo import Record, Subject
from contingo.analyses.photometry import analyze_photometry
from contingo.designs.protocol import design_record
from contingo.designs.signals import add_signals
from contingo.stats.divergence import DECISIVE_NATS
from contingo.study.sources import read

DRAWS, TRIALS = 300, 150
REAL = Path(__file__).resolve().parents[2] / "shared" / "data" / "photometry"
SIGNALS = [
    ("akam-ppd-rewardcue/*.ppd", "analog_1"),
    ("akam-pycontrol-ppd-sync/*.ppd", "analog_1"),
    ("jeong-nwb-photometry/*.nwb", "dff"),
]


def simulated(**sensor):
    return add_signals(
        design_record({"groups": {"a": ["120T+"]}, "timing": {"cue_s": 10, "trial_s": 30}}), sensor
    )


def show_false_alarms(label, subject, name):
    random, session = np.random.default_rng(0), subject.sessions[0]
    first, last = np.nanpercentile(session.signals[name].times_s, [0, 100])
    shams = (
        replace(
            session,
            events={"sham": np.sort(random.uniform(first, last, TRIALS))},
            spans=np.array([[first, last]]),
        )
        for _ in range(DRAWS)
    )
    record = Record(tuple(Subject(str(draw), (sham,)) for draw, sham in enumerate(shams)))
    findings = analyze_photometry(record, {"signal": name, "cue": "sham"})
    published = findings["trials"].group_by("subject").agg((pl.col("ndkl_nats") > DECISIVE_NATS).any())
    rates = findings["subjects"]["responds"].mean(), published["ndkl_nats"].mean()
    show(f"false alarms, {label}", *rates, "nD_KL past 3.32", "<= 0.05")


def speed():
    record = simulated(responses={"T_on": 2}, rate_hz=1000)
    settings = {
        "signal": "signal",
        "control": "control",
        "low_pass_hz": 10,
        "cue": {"on": "T_on", "off": "T_off"},
    }
    channels = record.subjects[0].sessions[0].signals.values()
    own = cpu_s(lambda: analyze_photometry(record, settings))
    plain = cpu_s(lambda: [signal.filtfilt(*signal.butter(2, 10, fs=1000), each.values) for each in channels])
    show("CPU s, an hour of two channels at 1 kHz", own, plain, "SciPy's filter alone", "<= 4, about 1 s")


def main():
    show_false_alarms("simulated", simulated().subjects[0], "signal")
    for files, name in SIGNALS if REAL.is_dir() else ():
        for subject in read(REAL / files).subjects:
            show_false_alarms(f"real, {subject.name}", subject, name)
    if not REAL.is_dir():
        print("Other labs' signals are not in ../shared/data, so only simulated ones were cut.")
    speed()


if __name__ == "__main__":
    main()
