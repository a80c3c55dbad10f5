"""The columns of the Pavlovian tables, and the tables that summarise the trials."""

import polars as pl

from contingo.analyses.verdicts import VERDICT_SCHEMA
from contingo.stats.gamma import Gamma
from contingo.stats.significance import exact_p_counts

KEYS = dict.fromkeys(("subject", "group", "cue", "response"), str)
VERDICT = {"trial_detected": int, **VERDICT_SCHEMA}
COLUMNS: dict[str, dict[str, type]] = {
    "subjects": {
        "measure": str,
        "trials": int,
        "learned": bool,
        "direction": str,
        **VERDICT,
        **dict.fromkeys(("trial_onset", "trial_onset_low", "trial_onset_high"), int),
        **dict.fromkeys(("trial_appeared", "trial_decisive"), int),
        **dict.fromkeys(("ndkl_nats", "ndkl_nats_per_trial"), float),
        **dict.fromkeys(("informativeness", "association_bits", "contingency", "stimulus_ndkl_nats"), float),
        "conditional_state": str,
        "trace_s": float,
        "predictive": bool,
        **dict.fromkeys(("outcomes", "outcomes_to_acquisition", "trials_scored"), int),
        "scored_share": float,
        "steady_intervals": bool,
        "opposite": bool,
        "opposite_peak_e_value": float,
        "tested": bool,
        "responds": bool,
        "trial_responds": int,
        "cue_responses": int,
        "cue_s": float,
        "between_responses": int,
        "between_s": float,
    },
    "measures": {"measure": str, "learned": bool, **VERDICT},
    "criteria": {"criterion": str, "trial": int},
    "changes": {
        "method": str,
        "trial": int,
        "trial_detected": int,
        "direction": str,
        **dict.fromkeys(("rate_before_per_s", "rate_after_per_s"), float),
    },
    "sham": {"criterion": str, "draws": int, "fired": int},
}


def with_rate_posteriors(subjects: pl.DataFrame) -> pl.DataFrame:
    """Both rates with their 95% credible intervals, and the exact single-look p of their difference."""
    totals = (
        subjects.select("cue_responses", "cue_s", "between_responses", "between_s")
        .cast(pl.Float64)
        .to_numpy()
        .T
    )
    columns = {"single_look_p": exact_p_counts(*totals)}
    for state, (counts, seconds) in {"cue": totals[:2], "between": totals[2:]}.items():
        posterior = Gamma.jeffreys().observe(counts, seconds)
        for name, values in zip(
            ("estimate", "low", "high"), (posterior.mean, *posterior.interval()), strict=True
        ):
            columns[f"{state}_rate_{name}_per_s"] = values
    return subjects.with_columns(**columns).fill_nan(None)


def session_means(trials: pl.DataFrame) -> pl.DataFrame:
    """The familiar measures, one row a session. Rates, shares and the ratio are of the session's totals."""

    def per_second(total: str, seconds: str) -> pl.Expr:
        return pl.when(pl.col(total).count() > 0).then(pl.sum(total) / pl.sum(seconds))

    rate, pre_rate = per_second("cue_responses", "cue_s"), per_second("pre_cue_responses", "pre_cue_s")
    return (
        trials.group_by(*KEYS, "session_number", "session", "phase", maintain_order=True)
        .agg(
            trials=pl.len().cast(int),
            cue_rate_per_s=rate,
            pre_cue_rate_per_s=pre_rate,
            elevation_score=pl.mean("elevation_score"),
            elevation_ratio=rate / (rate + pre_rate),
            cue_time_share=per_second("cue_time_s", "cue_s"),
            pre_cue_time_share=per_second("pre_cue_time_s", "pre_cue_s"),
            latency_s=pl.mean("latency_s"),
            responded_share=(pl.col("cue_responses") > 0).mean(),
        )
        .fill_nan(None)
    )


def with_suppression_ratio(table: pl.DataFrame, cues: list[str]) -> pl.DataFrame:
    """Kamin's ratio is the elevation ratio, under the name that those who declare a decrease look for."""
    if not cues:
        return table
    return table.with_columns(suppression_ratio=pl.when(pl.col("cue").is_in(cues)).then("elevation_ratio"))
