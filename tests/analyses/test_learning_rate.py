import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats

from contingo import InputError
from contingo.analyses.learning_rate import analyze_learning_rate
from contingo.stats.learning_laws import PIGEON_LAW, predict_acquisition


def animals(seed=0, count=60, stop=np.inf):
    random = np.random.default_rng(seed)
    informativeness = random.choice([1.5, 2.0, 4.0, 16.0], count)
    needed = 300 / (informativeness - 1) * random.lognormal(0, 0.6, count)
    return pl.DataFrame(
        {
            "subject": [f"r{number}" for number in range(count)],
            "group": [f"I{value:g}" for value in informativeness],
            "informativeness": informativeness,
            "outcomes_to_acquisition": np.where(needed > stop, np.nan, needed),
            "outcomes": np.minimum(needed + 50, stop),
        }
    )


def law(findings, name="informativeness"):
    return findings["laws"].row(by_predicate=pl.col("law") == name, named=True)


def test_the_papers_pigeons(shared_data):
    fitted = law(analyze_learning_rate(shared_data / "published/GibbonBalsam81.csv"))
    assert (round(fitted["k"]), round(2 * fitted["k_standard_error"]), round(fitted["r2"], 3)) == (
        294,
        28,
        0.755,
    )
    assert fitted["spread_log10"] * np.log(10) == pytest.approx(PIGEON_LAW.fit.spread, abs=1e-3)


def test_every_rat_without_a_value_is_censored_or_reported(shared_data):
    findings = analyze_learning_rate(shared_data / "published/Balsam24.csv")
    assert findings["points"]["censored"].sum() == 26 - 8
    assert findings.notes[0].reason.startswith("8 rows have no informativeness above 1")


def test_without_censoring_it_is_least_squares():
    table = animals()
    line = stats.linregress(np.log(table["informativeness"] - 1), np.log(table["outcomes_to_acquisition"]))
    fitted = law(analyze_learning_rate(table), "free_exponent")
    assert [fitted["k"], fitted["exponent"], fitted["r2"]] == pytest.approx(
        [np.exp(line.intercept), line.slope, line.rvalue**2]
    )
    assert fitted["exponent_high"] == pytest.approx(line.slope + stats.t.ppf(0.975, 58) * line.stderr)


def test_censoring_maximises_the_likelihood_and_undoes_the_bias():
    table = animals(count=400, stop=300)
    seen = table["outcomes_to_acquisition"].is_not_nan().to_numpy()
    logs = np.log(
        np.where(seen, table["outcomes_to_acquisition"], 300) * (table["informativeness"].to_numpy() - 1)
    )
    best = optimize.minimize(
        lambda p: -stats.norm.logpdf(logs[seen], *p).sum() - stats.norm.logsf(logs[~seen], *p).sum(),
        [5, 1],
        method="Nelder-Mead",
    )
    fitted = law(analyze_learning_rate(table))
    assert fitted["k"] == pytest.approx(np.exp(best.x[0]), rel=1e-3)
    assert law(analyze_learning_rate(table.filter(seen)))["k_high"] < 300
    assert fitted["k_low"] < 300 < fitted["k_high"]
    assert fitted["r2"] is None


def test_intervals_cover_the_truth():
    fits = [law(analyze_learning_rate(animals(seed, 30, stop=400))) for seed in range(100)]
    assert 0.9 <= np.mean([fit["k_low"] < 300 < fit["k_high"] for fit in fits]) < 1


def test_held_out_groups_do_not_touch_the_fit():
    table = animals()
    held = analyze_learning_rate(table, {"held_out": "I16", "predict": [4]})
    assert law(held)["k"] == pytest.approx(
        law(analyze_learning_rate(table.filter(pl.col("group") != "I16")))["k"]
    )
    assert law(held)["held_out_error_log10"] == pytest.approx(0.6 / np.log(10), rel=0.4)
    assert held["predictions"]["outcomes"][0] == pytest.approx(law(held)["k"] / 3)


def test_predictions_saturate_and_never_come_without_information():
    assert predict_acquisition([0.5, 1, 1.5, 1000]).tolist() == pytest.approx([np.inf, np.inf, 588, 1])


@pytest.mark.parametrize(
    ("needed", "laws"), [([None, None, None], 0), ([50.0, 50.0, 50.0], 3), ([0.0, 5.0, None], 3)]
)
def test_one_protocol_or_no_learners(needed, laws):
    table = pl.DataFrame({"informativeness": [4.0] * 3, "R": pl.Series(needed, dtype=pl.Float64)})
    assert len(analyze_learning_rate(table)["laws"]) == laws


def test_a_file_as_typed_and_its_mistakes(tmp_path):
    (path := tmp_path / "groups.csv").write_text("Our groups\n\nC/T;R\n1,5;400\n3;100\n\n11;20\n")
    assert law(analyze_learning_rate(path))["k"] == pytest.approx(200)
    path.write_text("Inf,R\n2,90\n2,\n3,\n5,30\n5,20\n")
    assert analyze_learning_rate(path)["points"].filter("censored")["outcomes"].to_list() == [90, 30]
    path.write_text("Inf,R\n")
    with pytest.raises(InputError, match="no rows"):
        analyze_learning_rate(path)
    path.write_text("Inf,R\n2,100\n3,-1\n")
    with pytest.raises(InputError, match=r"line 3.*negative"):
        analyze_learning_rate(path)
    with pytest.raises(InputError, match="Set cue to one of: minus, plus"):
        analyze_learning_rate(animals(count=2).with_columns(cue=pl.Series(["plus", "minus"])))
