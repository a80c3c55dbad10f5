"""A small simulated study, written as a lab would hold it and then analysed."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from os import PathLike
from pathlib import Path

import numpy as np

from contingo.designs.protocol import design_record
from contingo.designs.responders import add_responses
from contingo.report.results import Results
from contingo.study.analyze import analyze
from contingo.writers.folder import replace_results
from contingo.writers.medpc import medpc_text

STUDY = """\
# Simulated data: no real animal is behind it. animals.csv says what each was made to do.
title = "Contingo demo"
simulated = true

[[data]]
files = "data/*.txt"
layout = "arrays"
time_unit_s = 1

[events]
tone_on = "S"
tone_off = "T"
pellet = "F"
entry = "P"
exit = "X"

[animals]
file = "animals.csv"

[pavlovian]
cue = { on = "tone_on", off = "tone_off" }
outcome = "pellet"
response = { on = "entry", off = "exit" }
"""
ARRAYS = {"S": "T_on", "T": "T_off", "F": "outcome", "P": "poke", "X": "poke_end"}
TIMING = {"cue_s": 10, "trial_s": 150, "interval": "exponential"}
SESSIONS = {
    "paired": {"trials": "30T+", "repeat": 5},
    "truly random": {"trials": "30T-", "repeat": 5, "timing": {"background_per_s": 1 / 150}},
}
# Every animal responds in bouts, drifts and collects its pellets, as real ones do.
HABITS = {"rate_per_s": 0.015, "bout_size": 3, "drift": 0.4, "collecting": 2}
ANIMALS = [
    *(("paired", f"learns from trial {n}", {"cue_gain": 12, "onset_trial": n}) for n in (15, 35, 50, 80)),
    ("paired", "ignores the cue", {}),
    ("paired", "ignores the cue and times the interval", {"ramp": 1}),
    *[("truly random", "ignores the cue", {})] * 4,
]
# Past the twelfth of the month, so that the dates read one way only.
FIRST_SESSION = datetime(2000, 1, 17, 9)


def demo(out: str | PathLike[str] = "contingo-demo") -> Results:
    """Write a simulated study as rig files, an animal sheet and a study file, and analyse it."""
    replace_results(Path(out), ((name, text.encode()) for name, text in _files()), ".contingo-demo")
    return analyze(Path(out) / "study.toml", out)


def _files() -> Iterator[tuple[str, str]]:
    sheet, random = ["subject,group,truth"], np.random.default_rng(0)
    for number, (group, truth, ways) in enumerate(ANIMALS, 1):
        shown = design_record({"groups": {group: [SESSIONS[group]]}, "timing": TIMING, "seed": number})
        name = f"SIM{number:02}"
        sheet.append(f"{name},{group},{truth}")
        for day, session in enumerate(add_responses(shown, HABITS | ways, seed=random).subjects[0].sessions):
            start = FIRST_SESSION + timedelta(days=day)
            yield f"data/{start:%Y-%m-%d}_{name}.txt", medpc_text(name, session, start, ARRAYS)
    yield "animals.csv", "\n".join([*sheet, ""])
    yield "study.toml", STUDY
