"""Figure 8: the posterior of a probability of choice, with its 98% credible interval."""

import matplotlib.pyplot as plt
import numpy as np
from worked_examples import one_mouse, run


def draw(real):
    _, baseline, whose = one_mouse(real)
    figure, axes = plt.subplots(figsize=(4.5, 3))
    shown, credible = (
        np.linspace(*baseline.interval(0.99999), 300),
        np.linspace(*baseline.interval(0.98), 300),
    )
    axes.plot(shown, baseline.density(shown), "k")
    axes.fill_between(credible, baseline.density(credible), color="0.85")
    axes.set(xlabel="probability of a correct choice", ylabel="density", title=f"Before the change ({whose})")
    return figure


if __name__ == "__main__":
    run(draw, __file__)
