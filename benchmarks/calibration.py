"""How often the Pavlovian verdict is wrong, and how soon it is right: simulated animals, then real mice."""

from pathlib import Path

import polars as pl

import contingo as cg
from contingo.study.sources import load_record
from contingo.study.study import Study

ANIMALS = 1000
SETTINGS = {
    "cue": {"on": "T_on", "off": "T_off"},
    "outcome": "outcome",
    "response": {"on": "poke", "off": "poke_end"},
    "sham_draws": 0,
    "change_points": False,
}
PROTOCOLS = {
    "excitatory": ("40T+", {}),
    "30 s cue, 120 s trial": ("40T+", {"cue_s": 30, "trial_s": 120}),
    "partial": ("!20T+/20T-", {}),
    "trace": ("40T+", {"trace_s": 10}),
    "inhibitory": ("40T-", {"cue_s": 30, "background_per_s": 1 / 30, "background_in_cue": False}),
    "truly random, direction stated": ("40T-", {"background_per_s": 1 / 60}),
    "fixed interval": ("40T+", {"interval": "fixed"}),
    "fixed, 30 s cue, 120 s trial": ("40T+", {"interval": "fixed", "cue_s": 30, "trial_s": 120}),
}
HABITS = {
    "bouts": {"bout_size": 8, "within_bout_s": 2, "rate_per_s": 0.02},
    "drift": {"drift": 1, "rate_per_s": 0.05},
    "ramp": {"ramp": 1, "rate_per_s": 0.1},
    "collecting": {"rate_per_s": 0, "collecting": 3, "collecting_s": 5},
}
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def verdicts(protocol, responder):
    trials, timing = PROTOCOLS[protocol]
    timing = {"cue_s": 10, "trial_s": 190, "interval": "exponential"} | timing
    shown = cg.design_record(
        {"groups": {"g": [{"trials": trials, "repeat": 8}]}, "timing": timing, "animals": ANIMALS}
    )
    stated = {"direction": "increase"} if "stated" in protocol else {}
    return cg.analyze_pavlovian(cg.add_responses(shown, responder), SETTINGS | stated)["subjects"]


def main():
    print(
        f"False alarms (%) among {ANIMALS} simulated animals in 320 trials, target 5; in brackets "
        "trial_decisive"
    )
    print("| protocol |", " | ".join(HABITS), "|")
    for protocol in PROTOCOLS:
        found = (verdicts(protocol, habit) for habit in HABITS.values())
        cells = (
            f"{100 * t['learned'].mean():.1f} ({100 * t['trial_decisive'].count() / ANIMALS:.0f})"
            for t in found
        )
        print(f"| {protocol} |", " | ".join(cells), "|", flush=True)

    print("Simulated learners from trial 61: gain, growth, median onset and detection, interval's coverage")
    for gain, growth in [(3, 1), (10, 1), (3, 40), (10, 40)]:
        table = verdicts(
            "excitatory", {"cue_gain": gain, "onset_trial": 61, "growth_trials": growth, "bout_size": 2}
        )
        covered = (pl.col("trial_onset_low") <= 61) & (pl.col("trial_onset_high") >= 61)
        print(gain, growth, *table.select(pl.median("trial_onset", "trial_detected"), covered.mean()).row(0))

    for name in ("papachristos", "padilla"):
        study = Study.read(EXAMPLES / f"{name}.toml")
        try:
            record = load_record(study, EXAMPLES)
        except cg.InputError as error:
            print(f"{name} is skipped: {error}")
            continue
        found = cg.analyze_pavlovian(record, study.pavlovian.model_copy(update={"sham_draws": 100}))
        print(
            name,
            found["subjects"]
            .select(pl.sum("learned"), pl.median("trial_detected", "trial_decisive"))
            .to_dicts(),
        )
        rates = (
            found["sham"]
            .group_by("criterion", maintain_order=True)
            .agg(100 * pl.sum("fired") / pl.sum("draws"))
        )
        print("  sham (%):", ", ".join(f"{criterion} {rate:.1f}" for criterion, rate in rates.rows()))


if __name__ == "__main__":
    main()
