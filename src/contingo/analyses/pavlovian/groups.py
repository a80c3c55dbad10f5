"""Groups summarised and compared. The n is animals, and one that never learned is censored, not dropped."""

from itertools import combinations

import polars as pl

from contingo.common.arrays import Booleans, Integers
from contingo.stats.survival import log_rank_p, median_time

SESSION_MEASURES = (
    "cue_rate_per_s",
    "pre_cue_rate_per_s",
    "elevation_score",
    "elevation_ratio",
    "cue_time_share",
    "pre_cue_time_share",
    "latency_s",
    "responded_share",
)
CASE = ("cue", "response")
DETECTED = {"learned": "trial_detected", "responds": "trial_responds"}


def acquisition_times(subjects: pl.DataFrame, verdict: str = "learned") -> tuple[Integers, Booleans]:
    """Each animal's trial of detection or else its last trial, and which of the two it is."""
    return subjects[DETECTED[verdict]].fill_null(subjects["trials"]).to_numpy(), subjects[verdict].to_numpy()


def group_summaries(subjects: pl.DataFrame) -> pl.DataFrame:
    rows = [
        {
            **dict(zip(("group", *CASE), key, strict=True)),
            "animals": part.height,
            **{count: part[count].sum() for count in ("tested", "learned", "responds")},
            "median_trial_detected": median_time(*acquisition_times(part)),
            "median_informativeness": part["informativeness"].median(),
        }
        for key, part in subjects.filter(pl.col("trials") > 0).group_by("group", *CASE, maintain_order=True)
    ]
    medians = dict.fromkeys(("median_trial_detected", "median_informativeness"), pl.Float64)
    return pl.DataFrame(rows, schema_overrides={"group": pl.String, **medians})


def group_curves(sessions: pl.DataFrame) -> pl.DataFrame:
    """Each measure's mean and its standard error across animals, by the number of the session."""
    keys = ["group", *CASE, "session_number"]
    return (
        sessions.unpivot(SESSION_MEASURES, index=keys, variable_name="measure")
        .drop_nulls("value")
        .group_by(*keys[:3], "measure", "session_number", maintain_order=True)
        .agg(animals=pl.len().cast(int), mean=pl.mean("value"), sem=pl.std("value") / pl.len().sqrt())
    )


def group_comparisons(subjects: pl.DataFrame) -> pl.DataFrame:
    """Log-rank tests of each pair of groups, with Holm's correction over all the table's rows.

    A control with nothing to learn can never be `learned`, so such a pair is compared on `responds`.
    """
    rows = []
    shown = subjects.filter(pl.col("trials") > 0, pl.col("group").is_not_null())
    for case, part in shown.group_by(*CASE, maintain_order=True):
        for one, other in combinations(part.partition_by("group"), 2):
            verdict = "learned" if all(group["predictive"].all() for group in (one, other)) else "responds"
            p = log_rank_p(*acquisition_times(one, verdict), *acquisition_times(other, verdict))
            rows.append((*case, one["group"][0], other["group"][0], verdict, one.height, other.height, p))
    names = dict.fromkeys((*CASE, "group", "other_group", "verdict"), str)
    table = pl.DataFrame(
        rows, schema=names | {"animals": int, "other_animals": int, "log_rank_p": float}, orient="row"
    )
    ordered = table.with_row_index().sort("log_rank_p", maintain_order=True)
    holm = (pl.col("log_rank_p") * (pl.len() - pl.int_range(pl.len()))).cum_max().clip(upper_bound=1)
    return ordered.with_columns(holm_p=holm).sort("index").drop("index")
