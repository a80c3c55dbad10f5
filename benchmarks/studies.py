"""Simulated studies on disk, for the benchmarks to read."""

from datetime import datetime, timedelta

import contingo as cg
from contingo.writers.medpc import medpc_text

ARRAYS = {"A": "T_on", "B": "T_off", "C": "N_on", "D": "N_off", "F": "outcome", "P": "poke", "X": "poke_end"}
PAVLOVIAN = {
    "cues": {"plus": {"on": "T_on", "off": "T_off"}, "minus": {"on": "N_on", "off": "N_off"}},
    "outcome": "outcome",
    "response": {"on": "poke", "off": "poke_end"},
}
PAVLOVIAN_TABLE = """
[pavlovian]
cues.plus = { on = "T_on", off = "T_off" }
cues.minus = { on = "N_on", off = "N_off" }
outcome = "outcome"
response = { on = "poke", off = "poke_end" }
"""


def pavlovian_record(animals, sessions=20, rate_per_s=0.05):
    """Two groups, two cues, and 40 trials a session. Animals respond in bouts of three."""
    plan = [{"trials": "!20T+/20N-", "repeat": sessions}]
    timing = {"cue_s": 10, "trial_s": 120, "interval": "exponential"}
    design = {"groups": {"a": plan, "b": plan}, "timing": timing, "animals": animals // 2}
    responder = {"rate_per_s": rate_per_s, "bout_size": 3, "cue_gain": 5, "onset_trial": 30, "collecting": 2}
    return cg.add_responses(cg.design_record(design), responder)


def medpc_study(folder, record):
    """One MED-PC file a session, and the path of a study file that reads them."""
    (folder / "raw").mkdir()
    for subject in record.subjects:
        for day, session in enumerate(subject.sessions):
            text = medpc_text(subject.name, session, datetime(2000, 1, 13) + timedelta(days=day), ARRAYS)
            (folder / "raw" / f"{subject.name}_{day}.txt").write_text(text, newline="")
    sheet = "".join(f"{subject.name},{subject.group}\n" for subject in record.subjects)
    (folder / "animals.csv").write_text("subject,group\n" + sheet)
    events = "".join(f'{event} = "{letter}"\n' for letter, event in ARRAYS.items())
    data = '[[data]]\nfiles = "raw"\nlayout = "arrays"\ntime_unit_s = 1\n[animals]\nfile = "animals.csv"\n'
    (folder / "study.toml").write_text(f"{data}[events]\n{events}{PAVLOVIAN_TABLE}")
    return folder / "study.toml"


def table_study(folder, record, analysis):
    """The plain event table, and the path of a study file that asks for an analysis of it."""
    cg.write_events(record, folder / "events.csv")
    (folder / "study.toml").write_text(f'[[data]]\nfiles = "events.csv"\n{analysis}')
    return folder / "study.toml"
