"""Figure 9: is the baseline stable? The running estimate is compared with the final one."""

import matplotlib.pyplot as plt
from worked_examples import estimate_and_cost, one_mouse, run


def draw(real):
    trials, baseline, whose = one_mouse(real)
    figure, axes = plt.subplots(figsize=(6, 3))
    estimate_and_cost(axes, trials.filter(period="baseline"), "probability of a correct choice")
    for limit in baseline.interval(0.98):
        axes.axhline(limit, color="k", linestyle="--", linewidth=0.6)
    axes.set_title(f"Stability before the change ({whose})")
    return figure


if __name__ == "__main__":
    run(draw, __file__)
