"""Figure 3: three sources and their conjugate posteriors, as simulated data come in."""

import matplotlib.pyplot as plt
import numpy as np
from worked_examples import run

import contingo as cg


def draw(real):
    random = np.random.default_rng(1)
    flips, waits, times = random.random(20) < 0.5, random.exponential(5, 10), random.normal(2, 0.4, 20)
    figure, panels = plt.subplots(6, 3, figsize=(8, 10))
    for sources, posteriors, counts in zip(
        panels[::2], panels[1::2], [(1, 1, 1), (5, 3, 4), (20, 10, 20)], strict=True
    ):
        beta = cg.Beta.jeffreys().update(flips[: counts[0]])
        gamma = cg.Gamma.jeffreys().update(waits[: counts[1]])
        normal = cg.NormalGamma.from_guess(sd=0.3, ghosts=8).update(times[: counts[2]])
        grid = np.linspace(0.005, 0.995, 199)
        sources[0].bar(["0", "1"], [1 - beta.mean, beta.mean], color="0.5")
        sources[1].plot(20 * grid, [np.exp(cg.Gamma.log_likelihood(x, gamma.mean)) for x in 20 * grid], "k")
        sources[2].plot(
            5 * grid, [np.exp(normal.log_likelihood(x, normal.mean, normal.precision)) for x in 5 * grid], "k"
        )
        posteriors[0].plot(grid, beta.density(grid), "k")
        posteriors[1].plot(1.5 * grid, gamma.density(1.5 * grid), "k")
        for height in (0.5, 0.1, 0.05, 0.01):
            posteriors[2].plot(*normal.contour(height), "k", linewidth=0.7)
        for axes, name, count in zip(sources, ("Bernoulli", "exponential", "normal"), counts, strict=True):
            axes.set_title(f"{name} source, n = {count}")
        for axes, name in zip(posteriors, ("probability", "rate (per s)", "mean"), strict=True):
            axes.set(xlabel=name, ylabel="precision" if name == "mean" else "posterior density")
    figure.suptitle("Estimated sources and their posteriors (simulated)")
    return figure


if __name__ == "__main__":
    run(draw, __file__)
