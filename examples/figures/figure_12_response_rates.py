"""Figure 12: rates in the cue and between cues, and their nD_KL, for the slowest and the fastest learner."""

import matplotlib.pyplot as plt
from worked_examples import RED, cost_with_criteria, pavlovian_animals, run


def draw(real):
    subjects, trials, whose = pavlovian_animals(real)
    ranked = subjects.filter("learned").sort("trial_detected").rows(named=True)
    figure, panels = plt.subplots(2, 1, figsize=(6, 5))
    for axes, animal in zip(panels, (ranked[-1], ranked[0]), strict=True):
        own, right = trials.filter(subject=animal["subject"]), axes.twinx()
        axes.plot(own["trial"], own["cue_rate_estimate_per_s"], "k", label="cue")
        axes.plot(own["trial"], own["between_rate_estimate_per_s"], "k--", label="between cues")
        axes.set(xlabel="trial", ylabel="responses per s", title=f"{animal['subject']} ({whose})")
        cost_with_criteria(right, animal, own)
        right.set_ylabel("nD_KL (nats)", color=RED)
    panels[0].legend()
    return figure


if __name__ == "__main__":
    run(draw, __file__)
