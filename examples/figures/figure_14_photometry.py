"""Figure 14: neural beside behavioural evidence. Real mice, recorded without their behaviour, go beneath."""

import matplotlib.pyplot as plt
import polars as pl
from worked_examples import EXAMPLES, RED, run

import contingo as cg

CUE = {"on": "T_on", "off": "T_off"}


def simulated_trials():
    timing = {"cue_s": 20, "trial_s": 100, "interval": "exponential"}
    record = cg.design_record({"groups": {"mouse": ["40T+"] * 4}, "timing": timing, "animals": 3})
    record = cg.add_responses(record, {"cue_gain": 4, "onset_trial": 50, "growth_trials": 40})
    record = cg.add_signals(
        record, {"responses": {"T_on": 1, "T_off": -1}, "onset_trial": 20, "growth_trials": 40}
    )
    behaviour = cg.analyze_pavlovian(record, {"cue": CUE, "outcome": "outcome", "response": "poke"})
    settings = {"signal": "signal", "control": "control", "cue": CUE}
    return cg.analyze_photometry(record, settings, behaviour["trials"])["trials"]


def evidence(axes, trials, title, prefix=""):
    axes.plot(trials["trial"], trials[f"{prefix}ndkl_nats"], "k")
    axes.axhline(3.32, color=RED, linestyle="--", linewidth=0.6)
    for trial in trials.filter(pl.col(f"{prefix}e_value") >= 20)["trial"].head(1):
        axes.axvline(trial, color="#0072B2")
    axes.set_title(title, size=8.5)


def draw(real):
    figure, rows = plt.subplots(3 + real, 3, figsize=(7.5, 1.5 * (3 + real) + 0.6))
    for row, trials in zip(rows, simulated_trials().partition_by("subject"), strict=False):
        onset, offset = trials.partition_by("edge")
        evidence(row[0], onset, "behaviour (simulated)", "behavioural_")
        evidence(row[1], onset, "signal at onset (simulated)")
        evidence(row[2], offset, "signal at offset (simulated)")
    if real:
        mice = (
            cg.analyze(EXAMPLES / "jeong.toml")["photometry/trials"].filter(cue="CS+").partition_by("subject")
        )
        for axes, trials in zip(rows[-1], mice, strict=False):
            evidence(axes, trials, f"onset, mouse {trials['subject'][0]} of Jeong et al.")
    figure.supxlabel("trial (blue: the e-value reaches 20)", size=9)
    figure.supylabel("signed nD_KL (nats)", size=9)
    return figure


if __name__ == "__main__":
    run(draw, __file__)
