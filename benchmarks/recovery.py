"""Is each model credited with data simulated from it? All thirteen, on the series like Experiment 3."""

import tomllib
from pathlib import Path

import polars as pl
from measuring import show

from contingo.models.catalogue import MODELS
from contingo.study.compare import compare

EXAMPLES = Path(__file__).resolve().parents[1] / "examples/designs"
REPEATS = 4


def main():
    design = tomllib.loads((EXAMPLES / "experiment_3.toml").read_text()) | {"compare": {"recovery": REPEATS}}
    table = compare(design, list(MODELS), observed=EXAMPLES / design["observed"])["model_recovery"]
    for (name,), own in table.group_by("simulated_from", maintain_order=True):
        rival, distance = (
            own.filter(pl.col("fitted") != name)
            .sort("distance_in_noise")
            .select("fitted", "distance_in_noise")
            .row(0)
        )
        target = f"1, unless a rival is within about 3 noise SDs ({rival}: {distance:.1f})"
        show(f"{name}: share credited", own.filter(fitted=name)["share_credited"].item(), 1, "all", target)


if __name__ == "__main__":
    main()
