import numpy as np
import polars as pl
import pytest

from contingo.common.errors import InputError
from contingo.fitting import search
from contingo.study.compare import compare
from contingo.study.simulate import simulate

CURVE = {"groups": {"g": ["15A+", "15A-", "10A+"]}, "context": False}
TRUTH = {"alpha": 0.4, "beta_off": 0.1}
RESCORLA = {"rescorla_wagner": {"alpha_context": 0}}
TRAINING = ["1T+", "3T+", "9T+", "3T+/12-", "3T+ 12+", "3T+/3+", "9T+/6+", "6T+/6T-"]
SERIES = {"groups": {training: [training, "#T #"] for training in TRAINING}}


def observations(design, model, settings, respond):
    table = simulate(design, {model: settings})["predictions"]
    table = table.filter("probe") if table["probe"].any() else table
    return table.select("group", "subject", "trial", "cues", value=respond(table["prediction"].to_numpy()))


def estimates(results, column="value"):
    return dict(results["parameters"].filter("fitted").select("parameter", column).rows())


def test_the_scores_of_a_fixed_model_by_hand():
    # Predictions 0, 0.15 and 0.2775. The scale is sum(p y) / sum(p p).
    table = pl.DataFrame({"cues": "A", "trial": [1, 2, 3], "value": [1.0, 2.0, 6.0]})
    results = compare(
        {"groups": {"g": "3A+"}, "context": False}, {"rescorla_wagner": {"free": []}}, observed=table
    )
    scale = (0.3 + 1.665) / (0.15**2 + 0.2775**2)
    mse = (1 + (2 - 0.15 * scale) ** 2 + (6 - 0.2775 * scale) ** 2) / 3
    deviance = 3 * (np.log(2 * np.pi * mse) + 1)
    row = results["comparison"].row(0)
    assert row[:2] == ("rescorla_wagner", 1)
    assert row[2:6] == pytest.approx((mse, 1 - (3 * mse / 2) / (14 / 2), deviance + 2, deviance + np.log(3)))
    assert row[6] is None
    assert estimates(results) == pytest.approx({"scale_cue": scale})


def test_parameters_come_back_from_clean_data_and_stated_ones_stay():
    results = compare(
        CURVE, RESCORLA, observed=observations(CURVE, "rescorla_wagner", TRUTH, lambda p: 50 * p)
    )
    assert estimates(results) == pytest.approx(TRUTH | {"scale_cue": 50}, rel=1e-4)
    assert results["parameters"].filter(parameter="alpha_context").row(0)[3:5] == (0, False)
    assert not results.notes


@pytest.mark.parametrize(
    ("likelihood", "size", "respond"),
    [
        (
            "count",
            {"duration_s": 10},
            lambda random, p: random.negative_binomial(5, 5 / (5 + 10 * (0.1 + 0.8 * p))),
        ),
        ("binomial", {"out_of": 10}, lambda random, p: random.binomial(10, 0.1 + 0.8 * p)),
        ("proportion", {"out_of": 100}, lambda random, p: 100 * random.normal(0.1 + 0.8 * p, 0.2).clip(0, 1)),
    ],
)
def test_parameters_come_back_from_counts_and_proportions(likelihood, size, respond):
    design = CURVE | {"animals": 60, "compare": {"likelihood": likelihood}}
    table = observations(design, "rescorla_wagner", TRUTH, lambda p: respond(np.random.default_rng(0), p))
    found = estimates(compare(design, RESCORLA, observed=table.with_columns(**size)))
    expected = TRUTH | {"scale_cue": 0.8, "baseline_cue": 0.1}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.2, abs=0.06)


def test_suppression_is_fitted_as_a_fall_from_a_baseline():
    table = observations(CURVE, "rescorla_wagner", TRUTH, lambda p: 0.5 - 0.4 * p)
    found = estimates(compare(CURVE | {"compare": {"direction": "decrease"}}, RESCORLA, observed=table))
    assert found == pytest.approx(TRUTH | {"scale_cue": 0.4, "baseline_cue": 0.5}, rel=1e-4)


def test_held_out_groups_do_not_move_the_fit():
    table = observations(SERIES, "slm", {"p_null": 0.7, "alpha": 0.3}, lambda p: 60 * p)
    table = table.with_columns(pl.col("value") + 4 * (pl.col("group") == "9T+"))
    results = compare(SERIES | {"compare": {"held_out": ["9T+"]}}, "slm", observed=table)
    assert estimates(results) == pytest.approx(
        {"p_null": 0.7, "alpha": 0.3, "scale_cue": 60, "scale_context": 60}, rel=1e-4
    )
    assert results["comparison"].select("parameters", "observations", "held_out_mse").row(0) == pytest.approx(
        (4, 14, 16), rel=1e-4
    )


def test_means_rows_and_each_animal():
    design = CURVE | {"animals": 2}
    table = observations(design, "rescorla_wagner", TRUTH, lambda p: p * np.repeat([10, 30], 40))
    found = {
        how: compare(design | {"compare": {"fit_to": how}}, RESCORLA, observed=table)
        for how in ("means", "rows", "each_animal")
    }
    counts = [results["comparison"].select("observations", "parameters").row(0) for results in found.values()]
    assert counts == [(40, 3), (80, 3), (80, 6)]
    assert estimates(found["means"])["scale_cue"] == pytest.approx(20, rel=1e-4)
    scales = found["each_animal"]["parameters"].filter(parameter="scale_cue")
    assert dict(scales.select("subject", "value").rows()) == pytest.approx({"g_1": 10, "g_2": 30}, rel=1e-4)


def test_a_bound_an_idle_parameter_and_a_failure_to_converge_are_reported(monkeypatch):
    table = observations(CURVE, "rescorla_wagner", TRUTH, lambda p: p)
    results = compare(CURVE, {"rescorla_wagner": {"bounds": {"alpha": [0.01, 0.2]}}}, observed=table)
    assert estimates(results, "remark")["alpha"] == "is at its upper bound"
    assert estimates(results, "remark")["alpha_context"] == "has no effect"
    assert results["comparison"].select("converged", "at_bound").row(0) == (True, True)
    monkeypatch.setattr(search, "MOST_ITERATIONS", 2)
    assert "Did not converge: rescorla_wagner" in " ".join(compare(CURVE, RESCORLA, observed=table).answers)


def test_bootstrap_intervals_match_the_standard_error_between_animals():
    gains = np.random.default_rng(0).normal(20, 4, 30)
    design = CURVE | {"animals": 30, "compare": {"bootstrap": 300, "fit_to": "means"}}
    table = observations(design, "rescorla_wagner", {}, lambda p: p * np.repeat(gains, 40))
    results = compare(design, {"rescorla_wagner": {"free": []}}, observed=table)
    reach = 1.96 * gains.std() / np.sqrt(30)
    limits = [estimates(results, side)["scale_cue"] for side in ("low", "high")]
    assert limits == pytest.approx([gains.mean() - reach, gains.mean() + reach], abs=0.25 * reach)


def test_a_parameter_without_effect_gets_a_wide_interval():
    table = observations(CURVE, "rescorla_wagner", TRUTH, lambda p: np.random.default_rng(0).normal(p, 0.02))
    results = compare(CURVE | {"compare": {"bootstrap": 15}}, "rescorla_wagner", observed=table)
    low, high = estimates(results, "low"), estimates(results, "high")
    assert high["alpha_context"] - low["alpha_context"] > 0.6
    assert 0.35 < low["alpha"] < high["alpha"] < 0.45


def test_recovery_credits_each_model_or_shows_why_not():
    table = observations(SERIES, "slm", {}, lambda p: np.random.default_rng(0).normal(60 * p, 2))
    results = compare(SERIES | {"compare": {"recovery": 4}}, ["slm", "sspl", "kalman"], observed=table)
    found = {(row[0], row[1]): row[2:] for row in results["model_recovery"].rows()}
    assert found["kalman", "kalman"][0] == 1
    assert found["slm", "kalman"][1] > 5
    # After one session SSPL is half of SLM, which the scale hides.
    assert found["slm", "sspl"] == pytest.approx((0.5, 0), abs=0.01)
    assert "Data simulated from slm are credited to it 50% of the time, and to sspl 50%" in results.html()
    draws = results["parameter_recovery"].filter(model="slm", parameter="alpha")
    assert draws["recovered"].to_numpy() == pytest.approx(draws["true"].to_numpy(), abs=0.2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"held_out": ["h"]}, "no observation is of group 'h'"),
        ({"held_out": ["g"]}, "has no scale"),
        ({"measure": "time"}, "study file"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        compare(
            CURVE | {"compare": settings},
            "slm",
            observed=pl.DataFrame({"cues": ["A"], "trial": [1], "value": [1]}),
        )


@pytest.mark.parametrize(
    ("file", "sign"), [("buehner_cheng_clifford_2003_exp1", -1), ("perales_shanks_2007", 1)]
)
def test_human_causal_ratings(shared_data, file, sign):
    """Each condition's four cells are one group's trials. Buehner's preventive ratings count upwards."""
    table = pl.read_csv(shared_data / f"published/{file}.csv", infer_schema_length=None).with_row_index(
        "group"
    )
    groups = {
        str(group): [f"{a}A+/{b}A-/{c}+/{d}-", "#A"]
        for group, a, b, c, d in table.select("group", *"abcd").rows()
    }
    value = pl.col("rating") * pl.when(framing="preventive").then(sign).otherwise(1)
    graphs = {"preventive": True, "bin_s": 120, "free": []}
    models = {"slm": graphs, "plm": graphs, "rescorla_wagner": {"free": ["beta_off"]}}
    ranked = compare(
        {"groups": groups}, models, observed=table.select("group", cues=pl.lit("A"), value=value)
    )["comparison"]
    assert ranked["observations"].to_list() == [table.height] * 3
    assert ranked["bic"].is_sorted()
    assert ranked["adjusted_r2"][0] > 0.75


def test_a_fit_that_would_take_days_is_refused():
    table = pl.DataFrame({"cues": "AB", "trial": range(1, 61), "value": 1})
    with pytest.raises(InputError, match=r"models\.splm: 59 predictions need a slow integral.*free = \[\]"):
        compare({"groups": {"g": "60AB+"}}, "splm", observed=table)
