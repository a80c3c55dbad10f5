"""Figure 4: outcomes to acquisition fall in proportion to informativeness less one."""

import numpy as np
import polars as pl
from worked_examples import DATA, run

import contingo as cg


def draw(real):
    if real:
        pigeons, rats = (
            pl.read_csv(DATA / "published" / f"{name}.csv", infer_schema_length=None)
            for name in ("GibbonBalsam81", "HarrisGallistel24")
        )
        fitted, held_out = pigeons.cast(float), rats.cast(float).group_by("Inf").median()
        title = "Pigeons (Gibbon & Balsam); held out, medians of rats (Harris & Gallistel)"
    else:
        random = np.random.default_rng(0)
        informativeness = np.append(1 + np.geomspace(0.5, 50, 80), [80, 150, 250])
        needed = cg.predict_acquisition(informativeness) * random.lognormal(0, 0.45, 83)
        groups = pl.DataFrame({"Inf": informativeness, "R": needed.round().clip(1)})
        fitted, held_out, title = groups.head(80), groups.tail(3), "Simulated groups, three of them held out"
    table = pl.concat(
        [fitted.with_columns(group=pl.lit("fitted")), held_out.with_columns(group=pl.lit("new"))]
    )
    findings = cg.analyze_learning_rate(table, {"held_out": "new"})
    figure = cg.learning_rate_figure(findings)
    figure.suptitle(
        f"{title}\nk = {findings['laws']['k'][0]:.0f}, R squared = {findings['laws']['r2'][0]:.3f}"
    )
    return figure


if __name__ == "__main__":
    run(draw, __file__)
