"""The results of Madarasz, LeDoux & Johansen, from the example files and through the command line."""

from pathlib import Path

import polars as pl
import pytest

from contingo.cli import main
from contingo.common.parallel import parallel_map
from contingo.study.compare import compare
from contingo.study.simulate import simulate

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "designs"


def at_test(experiment, model):
    """The tone's and the context's predictions, by group."""
    probes = simulate(EXAMPLES / f"experiment_{experiment}.toml", model)["predictions"].filter("probe")
    return (dict(probes.filter(cues=cues).select("group", "prediction").rows()) for cues in ("T", ""))


def test_degradation_whatever_the_order_and_without_a_matching_gain_for_the_context():
    tone, context = at_test(1, "slm")
    assert tone["intermixed"] == tone["pairings_first"] < min(tone["control_1"], tone["control_2"]) - 0.3
    assert context["pairings_first"] - context["control_2"] < (tone["control_2"] - tone["pairings_first"]) / 3
    tone, _ = at_test(1, "rescorla_wagner")
    assert tone["pairings_first"] == tone["control_2"]


@pytest.mark.parametrize(("model", "survives"), [("slm", True), ("socr", False), ("rescorla_wagner", False)])
def test_degradation_survives_the_lesion(model, survives):
    tone, context = at_test(2, model)
    assert (tone["degraded_apv"] < 0.5 * tone["control_apv"]) == survives
    assert context["control_apv"] == context["degraded_apv"] == 0 < context["control_saline"]


def test_the_context_memory_rises_then_falls_with_pairings():
    _, context = at_test(3, "slm")
    assert context["pairings_1"] < context["pairings_3"] > context["pairings_15"]


@pytest.mark.parametrize(("model", "spared"), [("sspl", True), ("slm", False), ("splm", False)])
def test_only_sspl_is_spared_by_shocks_a_day_later(model, spared):
    tone, _ = at_test(4, model)
    assert tone["pairings_first"] < 0.7 * tone["control_exposure"]
    assert tone["delayed_degradation"] == pytest.approx(
        tone["control_exposure" if spared else "pairings_first"]
    )


def test_the_simulated_series_is_credited_to_slm():
    results = compare(EXAMPLES / "experiment_3.toml", ["van_hamme_wasserman", "slm"])
    best = results["comparison"].row(0, named=True)
    assert (best["model"], best["parameters"], best["observations"]) == ("slm", 4, 36)
    assert best["held_out_mse"] < results["comparison"]["held_out_mse"][1]
    assert results.simulated


def test_simulate_writes_its_tables_and_keeps_names_as_text(tmp_path, capsys):
    (tmp_path / "design.toml").write_text(
        '[groups]\n"<b>$x$" = ["3T+ +", "#T #"]\ntwo = "AB+ #A"\n[models.slm]\n'
    )
    assert main(["simulate", str(tmp_path / "design.toml"), "--out", str(tmp_path / "out")]) == 0
    table = pl.read_csv(tmp_path / "out/predictions.csv")
    assert table.columns == ["model", "group", "subject", "session", "trial", "cues", "probe", "prediction"]
    assert table.select("trial", "cues", "probe").rows()[3:6] == [
        (4, None, False),
        (5, "T", True),
        (6, None, True),
    ]
    page = (tmp_path / "out/report.html").read_text()
    assert "Graph 6" in page
    assert "<b>$x$" not in page
    assert "Simulated data." in capsys.readouterr().out


def test_an_error_names_the_file_and_points_at_the_character(tmp_path, capsys):
    (tmp_path / "design.toml").write_text('[groups]\ng = ["3T+", "3T+12+"]\n')
    assert main(["compare", str(tmp_path / "design.toml"), "--out", str(tmp_path / "out")]) == 1
    message = capsys.readouterr().err
    assert "design.toml: groups.g" in message
    assert message.endswith("    3T+12+\n         ^\n")


def test_a_model_picked_by_name_keeps_its_settings():
    design = {"groups": {"g": "A+ #A"}, "models": {"rescorla_wagner": {"alpha": 0.8}, "slm": {}}}
    assert simulate(design, "rescorla_wagner")["predictions"]["prediction"].to_list() == [0, 0.4]


def test_results_do_not_depend_on_the_workers():
    def tables(workers):
        design = {"groups": {"g": "!6A+/6B-"}, "animals": 3}
        return simulate(design, "rescorla_wagner", workers=workers)["predictions"]

    assert tables(1).equals(tables(2))
    assert parallel_map(abs, [-3, 2, -1], "", workers=2) == [3, 2, 1]
