"""Figure 6: association between press and pellet, for a rat and its yoked control. Always simulated."""

from worked_examples import run, yoked_pair


def draw(real):
    return yoked_pair("bits", "association (bits)")


if __name__ == "__main__":
    run(draw, __file__)
