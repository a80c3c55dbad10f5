"""What the scripts for the figures of Gallistel & Latham (2022) share: their arguments, their data and their
look.

Each is run as `python examples/figures/figure_NN_topic.py FOLDER [--simulated]`.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt

import contingo as cg

EXAMPLES = Path(__file__).resolve().parents[1]
DATA = EXAMPLES.parents[1] / "shared" / "data"
RED = "#D55E00"


def run(draw, script):
    """Save the figure that ``draw`` makes, under the script's name. It is told whether to use real data."""
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--simulated", action="store_true", help="simulate even where there are real data")
    arguments = parser.parse_args()
    plt.switch_backend("agg")
    plt.rcParams.update({"font.size": 8.5, "legend.frameon": False, "figure.constrained_layout.use": True})
    figure = draw(real=DATA.is_dir() and not arguments.simulated)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(path := arguments.folder / f"{Path(script).stem}.png", dpi=110)
    print(path)


def yoked_pair(measure, label):
    """Both directions of a measure over ten outcomes, for a simulated hang-fire rat and its control."""
    groups = {"experimental": {"schedule": "FR 1", "delay_s": 120}, "yoked": {"yoked_to": "experimental"}}
    record = cg.operant_record(
        {"groups": groups, "responder": {"bout_every_s": 900, "bout_responses": 1.3}, "session_s": 20_000}
    )
    outcomes = cg.analyze_operant(record, {"response": "response", "outcome": "outcome"})["outcomes"]
    figure, panels = plt.subplots(1, 2, figsize=(7.5, 2.9), sharey=True)
    for axes, direction in zip(panels, ["prospective", "retrospective"], strict=True):
        for group, style in zip(groups, ["k.-", "k.--"], strict=True):
            first = outcomes.filter(group=group).head(10)
            axes.plot(first["outcome"], first[f"{direction}_{measure}"], style, label=group)
        axes.axhline(0, color="0.7", linewidth=0.6)
        axes.set(title=direction, xlabel="outcome")
    panels[0].set_ylabel(label)
    panels[0].legend()
    figure.suptitle("A two-minute hang-fire delay (simulated)")
    return figure


def one_mouse(real):
    """One mouse's trials before and after a change, the posterior of its baseline, and whose they are."""
    if real:
        trials = cg.analyze(EXAMPLES / "metha.toml")["choice/trials"].filter(subject="15")
    else:
        blocks = [{"trials": 300, "chooses": 0.9}, {"trials": 200, "chooses": 0.6}]
        trials = cg.analyze_choice(
            cg.choice_record({"blocks": blocks}), {"choice": "choice", "change": {"phase": 2}}
        )["trials"]
    baseline = cg.Beta.jeffreys().update(trials.filter(period="baseline")["choice"])
    return trials, baseline, "Metha's mouse 15" if real else "simulated"


def estimate_and_cost(axes, trials, label):
    """The paper's pair of curves: a probability in black, and its signed nD_KL in red on the right."""
    axes.plot(trials["trial"], trials["probability"], "k")
    axes.set(xlabel="trial", ylabel=label, ylim=(0, 1))
    if trials["ndkl_nats"].count():
        right = axes.twinx()
        right.plot(trials["trial"], trials["ndkl_nats"], color=RED)
        for level in (-1.92, 1.92):
            right.axhline(level, color=RED, linestyle="--", linewidth=0.6)
        right.set_ylabel("nD_KL (nats)", color=RED)


def pavlovian_animals(real):
    """The subjects and trials tables of real mice, or of simulated inhibitory and truly random groups."""
    if real:
        results = cg.analyze(EXAMPLES / "papachristos.toml")
        return results["pavlovian/subjects"], results["pavlovian/trials"], "Gallistel & Papachristos's mice"
    subjects = []
    for group, in_cue, gain, onsets in [
        ("inhibitory", False, 0.4, range(5, 245, 30)),
        ("random", True, 1, [1] * 4),
    ]:
        timing = {"cue_s": 80, "trial_s": 200, "background_per_s": 0.02, "background_in_cue": in_cue}
        for seed, onset in enumerate(onsets):
            design = {
                "groups": {f"{group} {seed + 1}": ["400T-"]},
                "timing": timing | {"interval": "exponential"},
            }
            responder = {"rate_per_s": 0.1, "cue_gain": gain, "onset_trial": onset}
            subjects += cg.add_responses(cg.design_record(design), responder, seed=seed).subjects
    settings = {"cue": {"on": "T_on", "off": "T_off"}, "outcome": "outcome", "response": "poke"}
    found = cg.analyze_pavlovian(
        cg.Record(tuple(subjects)), settings | {"direction": "decrease", "sham_draws": 0}
    )
    return found["subjects"], found["trials"], "simulated"


def cost_with_criteria(axes, animal, trials):
    """Signed nD_KL, with the trials at which the difference appeared and became decisive."""
    axes.plot(trials["trial"], trials["ndkl_nats"], color=RED)
    for column, style in (("trial_appeared", ":"), ("trial_decisive", "-.")):
        if animal[column]:
            axes.axvline(animal[column], color=RED, linestyle=style, linewidth=0.8)
