"""The power that plan states, against whole experiments simulated afresh and analysed as a user would."""

import math
import tomllib
from pathlib import Path

import numpy as np
from measuring import show

from contingo.analyses.pavlovian import analyze_pavlovian
from contingo.designs.protocol import design_record
from contingo.designs.responders import add_responses
from contingo.record import Record
from contingo.study.plan import plan

DESIGN = Path(__file__).resolve().parents[1] / "examples/designs/plan_spacing.toml"
EXPERIMENTS, TRIALS = 200, 100
INFORMATIVENESS = {"massed": 6, "spaced": 24}
ANALYSIS = {"cue": {"on": "T_on", "off": "T_off"}, "outcome": "outcome", "response": "poke"}


def experiment(groups, animals, seed):
    random = np.random.default_rng(seed)
    timing = {"cue_s": 10, "interval": "exponential"}
    subjects = []
    for subject in design_record(
        {"groups": groups, "timing": timing, "animals": animals, "seed": seed}
    ).subjects:
        outcomes = random.lognormal(math.log(294 / (INFORMATIVENESS[subject.group] - 1)), 1.13)
        animal = {"cue_gain": 4, "onset_trial": math.ceil(outcomes) + 1}
        subjects += add_responses(Record((subject,)), animal, seed=random).subjects
    return analyze_pavlovian(Record(tuple(subjects)), ANALYSIS | {"sham_draws": 0, "change_points": False})


def main():
    results, groups = plan(DESIGN), tomllib.loads(DESIGN.read_text())["groups"]
    needs = results["needs"].filter(trials=TRIALS)
    difference = needs.filter(question="difference").row(0, named=True)
    runs = [experiment(groups, difference["animals"], seed) for seed in range(1, EXPERIMENTS + 1)]
    target = "1, within sampling error"
    found = np.mean([run["group_comparisons"]["log_rank_p"][0] <= 0.05 for run in runs])
    show(f"groups differ, {difference['animals']} animals each", found, difference["power"], "stated", target)
    for group in groups:
        own = [run["subjects"].filter(group=group) for run in runs]
        stated = results["power"].filter(question="animal", group=group, trials=TRIALS)["power"].item()
        show(
            f"a {group} animal learns",
            np.mean([table["learned"].mean() for table in own]),
            stated,
            "stated",
            target,
        )
        need = needs.filter(question="group", group=group).row(0, named=True)
        found = np.mean([table["log10_e_value"][: need["animals"]].sum() >= math.log10(20) for table in own])
        show(f"a {group} group of {need['animals']} learns", found, need["power"], "stated", target)


if __name__ == "__main__":
    main()
