"""Figure 7: the evidence for the associations of Figure 6. Always simulated."""

from worked_examples import RED, run, yoked_pair


def draw(real):
    figure = yoked_pair("ndkl_nats", "signed nD_KL (nats)")
    for axes in figure.axes:
        axes.axhline(3.32, color=RED, linestyle="-.", linewidth=0.8)
    return figure


if __name__ == "__main__":
    run(draw, __file__)
