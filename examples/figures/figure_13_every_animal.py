"""Figure 13: the signed nD_KL of twelve animals."""

import matplotlib.pyplot as plt
from worked_examples import cost_with_criteria, pavlovian_animals, run


def draw(real):
    subjects, trials, whose = pavlovian_animals(real)
    figure, panels = plt.subplots(3, 4, figsize=(9, 5.5), sharex=True)
    for axes, animal in zip(panels.flat, subjects.rows(named=True), strict=False):
        cost_with_criteria(axes, animal, trials.filter(subject=animal["subject"]))
        axes.axhline(0, color="0.7", linewidth=0.6)
        axes.set_title(animal["subject"])
    figure.supxlabel("trial")
    figure.supylabel("nD_KL (nats)")
    figure.suptitle(f"Dotted: the difference appeared. Dash-dotted: it became decisive ({whose})")
    return figure


if __name__ == "__main__":
    run(draw, __file__)
