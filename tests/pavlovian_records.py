"""Records for the Pavlovian tests: typed by hand, or simulated with a known truth."""

import numpy as np

import contingo as cg

SETTINGS = {
    "cue": {"on": "T_on", "off": "T_off"},
    "outcome": "outcome",
    "response": {"on": "poke", "off": "poke_end"},
    "sham_draws": 0,
    "change_points": False,
}


def session(name="1", end_s=None, **events):
    times = {event: np.array(values, dtype=float) for event, values in events.items()}
    end_s = end_s or max(values.max(initial=0) for values in times.values())
    return cg.Session(name, times, np.array([[0.0, end_s]]))


def one_animal(*sessions):
    return cg.Record((cg.Subject("rat", sessions),))


def simulated(trials="40T+", sessions=4, animals=1, responder=(), seed=0, **timing):
    plans = [
        {"trials": text, "repeat": sessions} for text in ([trials] if isinstance(trials, str) else trials)
    ]
    timing = {"cue_s": 10, "trial_s": 150, "interval": "exponential"} | timing
    shown = cg.design_record({"groups": {"g": plans}, "timing": timing, "animals": animals, "seed": seed})
    return cg.add_responses(shown, dict(responder), seed=seed)


def analysed(record, **settings):
    return cg.analyze_pavlovian(
        record, {key: value for key, value in (SETTINGS | settings).items() if value is not None}
    )
