"""The learning models' speed: exact integrals, kernels, whole calls and fits.

Run it on one core, as with ``taskset -c 0``: process time counts every thread, idle ones that spin included.
"""

import time
import tomllib
from functools import partial
from pathlib import Path

import numpy as np
from baselines import CpmRescorlaWagner
from measuring import cpu_s, show

from contingo.designs.protocol import design_record
from contingo.models.experience import experience_of
from contingo.models.graph_posterior import graph_posterior
from contingo.models.rescorla_wagner import RescorlaWagner
from contingo.stats.causal_support import causal_support
from contingo.study.compare import compare
from contingo.study.simulate import simulate

SERIES = Path(__file__).resolve().parents[1] / "examples/designs/experiment_3.toml"
FOUR_CUES = "!{0}AB+/{0}BC-/{0}CD+/{0}AD-"

seconds = partial(cpu_s, runs=5)


def monte_carlo_s(likelihoods, draws=1_000_000):
    """The time that uniform draws need to bring each integral's standard error to 0.1%."""
    random, total = np.random.default_rng(0), 0.0
    for weights, likelihood in likelihoods:
        start = time.process_time()
        values = likelihood(*random.random((weights, draws)))
        total += (time.process_time() - start) / draws * (values.std() / values.mean() / 0.001) ** 2
    return total


def chance(probability, outcomes, blanks):
    return probability**outcomes * (1 - probability) ** blanks


def integrals():
    def shocks(b, c=0.0, t=0.0):
        return (1 - b) ** 5 * chance(1 - (1 - b) * (1 - c), 12, 15) * (1 - (1 - b) * (1 - c) * (1 - t)) ** 3

    # The cue's own rate has a closed form, so the baseline samples only four integrals for the six graphs.
    sampled = monte_carlo_s([(1, shocks), (2, shocks), (2, lambda b, t: shocks(b, t=t)), (3, shocks)])
    exact = seconds(lambda: graph_posterior(3, 0, 12, 15), 200)
    show("six graphs: calls a second", 1 / exact, 1 / sampled, "Monte Carlo", "5,000")
    show("six graphs: microseconds", exact * 1e6, 600, "budget", "at most 1")
    linked = (2, lambda w0, w1: chance(w0, 4, 12) * chance(1 - (1 - w0) * (1 - w1), 12, 4))
    sampled = monte_carlo_s([linked, (1, lambda w0: chance(w0, 16, 16))])
    exact = seconds(lambda: causal_support(12, 4, 4, 12), 1000)
    show("causal support: calls a second", 1 / exact, 1 / sampled, "Monte Carlo", "5,000")
    show("causal support: microseconds", exact * 1e6, 100, "budget", "at most 1")


def plain_rescorla_wagner(present, outcomes):
    weights, predictions = [0.0] * 4, []
    for cues, outcome in zip(present, outcomes, strict=True):
        total = sum(weight * cue for weight, cue in zip(weights, cues, strict=True))
        predictions.append(total)
        change = 0.3 * (0.5 if outcome else 0.25) * (outcome - total)
        for index, cue in enumerate(cues):
            weights[index] += change * cue
    return predictions


def kernel():
    lived = experience_of(design_record({"groups": {"g": FOUR_CUES.format(50_000)}, "context": False}))
    model = RescorlaWagner()
    (seen,) = model.inputs(lived, ~lived.probe, keeps_state=False)
    lists = seen.present.astype(float).tolist(), seen.outcome.tolist()
    np.testing.assert_allclose(model.learn(seen).predictions, plain_rescorla_wagner(*lists), atol=1e-12)
    rate, plain = (
        0.2 / seconds(work) for work in (lambda: model.learn(seen), lambda: plain_rescorla_wagner(*lists))
    )
    show("Rescorla-Wagner, 4 cues: million trials a second", rate, plain, "plain Python", "100")
    show("Rescorla-Wagner, 4 cues: million trials a second", rate, 40, "goal", "about 1")


def whole_calls():
    for each, animals in [(25_000, 1), (100, 250), (10, 2500)]:
        design = {"groups": {"g": FOUR_CUES.format(each)}, "animals": animals}
        rate = 100 / seconds(lambda design=design: simulate(design, "rescorla_wagner", workers=1))
        show(f"simulate, {animals} x {4 * each} trials: thousand a second", rate, 300, "goal", "at least 1")
    design = {"groups": {"g": ["10A+/10-", "10AB+/10A-"]}}
    table = simulate(design, {"rescorla_wagner": {"alpha": 0.5}})["predictions"]
    observed = table.select("trial", "cues", value=np.random.default_rng(0).normal(table["prediction"], 0.05))
    taken = seconds(lambda: compare(design, "rescorla_wagner", observed=observed, workers=1), runs=30)
    show("compare, 3 parameters on 40 trials: ms", taken * 1e3, 35, "budget", "at most 1")
    peer = seconds(lambda: compare(design, CpmRescorlaWagner(), observed=observed, workers=1), runs=2)
    show("the same with cpm-toolbox's rule: ms", peer * 1e3, taken * 1e3, "Contingo", "none")

    models = list(tomllib.loads(SERIES.read_text())["models"])
    taken = seconds(lambda: compare(SERIES, workers=1), runs=1)
    show(f"compare, {len(models)} models on 36 group means: s", taken, 10, "budget", "about 1")


def main():
    integrals()
    kernel()
    whole_calls()


if __name__ == "__main__":
    main()
