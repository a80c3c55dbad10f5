"""Figure 10: an 18 s tone replaces a 2 s tone, as an ideal observer sees it. Always simulated."""

import matplotlib.pyplot as plt
from worked_examples import estimate_and_cost, run

import contingo as cg


def draw(real):
    blocks = [
        {"trials": 600, "stimuli": {"2 s": {}, "6 s": {}}},
        {"trials": 60, "stimuli": {"6 s": {}, "18 s": {}}},
    ]
    settings = {"choice": "choice", "stimulus": "stimulus", "change": {"stimulus": "18 s"}}
    record = cg.choice_record({"blocks": blocks})
    figure, panels = plt.subplots(3, 1, figsize=(5.5, 5.5), sharex=True)
    # The new tone gets the Jeffreys prior, and the old ones a weak presumption that nothing has changed.
    for axes, (tone, prior) in zip(
        panels, {"18 s": [0.5, 0.5], "6 s": [5, 5], "2 s": [5, 5]}.items(), strict=True
    ):
        stimuli = cg.analyze_choice(record, settings | {"stimulus_prior": prior})["stimuli"]
        estimate_and_cost(axes, stimuli.filter(stimulus=tone), f"P({tone} tone)")
    figure.suptitle("From the first 18 s tone on (simulated)")
    return figure


if __name__ == "__main__":
    run(draw, __file__)
