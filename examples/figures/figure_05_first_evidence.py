"""Figure 5: the evidence that a single pairing gives, against its association. It needs no data."""

import matplotlib.pyplot as plt
import numpy as np
from worked_examples import RED, run

import contingo as cg


def draw(real):
    bits = np.linspace(0, 12, 200)
    figure, axes = plt.subplots(figsize=(4.5, 3))
    axes.plot(bits, cg.ndkl(cg.kl_exponential(2**bits, 1), 1, 1), "k")
    axes.axvline(np.log2(294), color=RED, linestyle="--", label="one-trial learning")
    for p in (0.1, 0.05, 0.01):
        axes.axhline(cg.p_to_ndkl(p), color="0.6", linestyle="--", linewidth=0.7)
        axes.annotate(f"p = {p}", (0, cg.p_to_ndkl(p)), va="bottom")
    axes.set(xlabel="association (bits)", ylabel="nD_KL after one pairing (nats)")
    axes.legend(loc="lower right")
    return figure


if __name__ == "__main__":
    run(draw, __file__)
