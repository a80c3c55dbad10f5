"""Figure 11: choice after a change, against the baseline's 80%, 90% and 98% credible intervals."""

import matplotlib.pyplot as plt
import polars as pl
from worked_examples import estimate_and_cost, one_mouse, run


def draw(real):
    trials, baseline, whose = one_mouse(real)
    figure, axes = plt.subplots(figsize=(6.5, 3))
    before, after = trials.partition_by("period")
    axes.plot(before["trial"], before["probability"], "k")
    estimate_and_cost(axes, after, "probability of the first choice")
    for mass in (0.8, 0.9, 0.98):
        axes.axhspan(*baseline.interval(mass), color="k", alpha=0.08, linewidth=0)
    axes.axvline(after["trial"][0], color="k", linestyle="--", linewidth=0.6)
    for trial in after.filter(pl.col("e_value") >= 20)["trial"].head(1):
        axes.axvline(trial, color="#0072B2", linewidth=0.8, label="e-value reaches 20")
        axes.legend(loc="lower left")
    axes.set_title(f"The estimate starts afresh at the change ({whose})")
    return figure


if __name__ == "__main__":
    run(draw, __file__)
