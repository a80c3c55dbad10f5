"""What every model must do."""

import numpy as np
import pytest
from model_runs import experience, predictions, probes, run

from contingo.common.errors import InputError
from contingo.models.catalogue import MODELS, choose_models
from contingo.models.model import TrialModel, parameter
from contingo.models.running import Runner, run_models

# B is met with A before it meets the outcome, and then alone, which gives every rule something to act on.
RICH = ["2AB- 3A+/2+/2- B-", "2AB+/2A-/2B-", "#A #B #AB #"]

every_model = pytest.mark.parametrize("model", MODELS)


@every_model
def test_every_parameter_has_an_effect(model):
    chosen = choose_models({model: {"gated": True} if model == "rate_estimation" else {}})[model]
    lived = experience(RICH)
    runner = Runner(chosen, lived, np.ones(len(lived.probe), dtype=bool))
    at_defaults = runner.predict({})
    assert np.isfinite(at_defaults).all()
    for name, allowed in chosen.ranges().items():
        changes = [
            np.abs(runner.predict({name: allowed.at(share)}) - at_defaults).max() for share in (0.05, 0.6)
        ]
        assert max(changes) > 1e-6, name


@every_model
def test_a_prediction_comes_before_its_own_outcome(model):
    rewarded, unrewarded = (predictions(model, [f"3A+/2- A{ending} 2A+"]) for ending in "+-")
    assert rewarded[:6] == pytest.approx(unrewarded[:6], abs=1e-12)
    assert model == "sspl" or rewarded[6] > unrewarded[6]


@every_model
def test_probes_teach_nothing(model):
    plain = probes(model, ["3A+/3AB- 3A+/3AB-", "#A #B #"])
    probed = probes(model, ["3A+/3AB- 2#A #B+ # 3A+/3AB-", "#B #A", "#A #B #"])
    assert probed[-3:] == pytest.approx(plain, rel=1e-3 if model == "temporal_difference" else 1e-12)


@every_model
def test_animals_are_independent_and_runs_repeat(model):
    alone = predictions(model, RICH)
    together = predictions(model, RICH, groups={"other": "!4C+/2D-", "g": RICH}, animals=2)
    assert together[12:] == alone * 2


@every_model
def test_a_fit_sees_what_a_single_run_gives(model):
    lived = experience(RICH, groups={"g": RICH, "short": "2A+ #A", "other": "AB+ -", "long": "3A+ #A"})
    chosen = choose_models(model)
    for_fit = Runner(chosen[model], lived, np.ones(len(lived.probe), dtype=bool)).predict({})
    assert for_fit.tolist() == run_models(lived, chosen)["predictions"]["prediction"].to_list()


@every_model
def test_names_do_not_matter(model):
    renamed = [session.replace("A", "(Zither)") for session in RICH]
    assert predictions(model, renamed) == pytest.approx(predictions(model, RICH), abs=1e-9)


@every_model
def test_a_lesioned_context_predicts_nothing(model):
    assert probes(model, {"sessions": ["3T+ 5+", "#"], "lesion": "context"}) == [0]
    assert probes(model, ["3T+ 5+", "#"])[0] > 0


@every_model
def test_configural_cues_are_in_the_state(model):
    found = run(model, ["2AB+/2A-"], {"configural": True})
    assert "[AB]" in found["states"]["of"].to_list() or model == "latent_cause"
    assert found["predictions"]["prediction"].to_list() != predictions(model, ["2AB+/2A-"])


@every_model
def test_a_design_of_probes_alone_runs(model):
    assert np.isfinite(probes(model, "#A #")).all()


class Tally(TrialModel):
    gain: float = parameter(1.0, 0, 10)

    def learn(self, seen):
        return self.gain * (np.cumsum(seen.outcome) - seen.outcome)


def test_a_users_own_model_runs():
    found = run_models(experience("2A+ + #A"), choose_models([Tally(gain=2)]))
    assert found["predictions"].select("model", "prediction").rows() == [("Tally", 2 * n) for n in range(4)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"rescorla": {}}, "Did you mean 'rescorla_wagner'"),
        ({"slm": {"pnull": 0.5}}, "Did you mean 'p_null'"),
        ({"slm": {"p_null": 2}}, r"models\.slm\.p_null: found 2"),
        ({"slm": {"free": ["beta"]}}, "no parameter of this model"),
        ({"slm": {"alpha": 0.1, "bounds": {"alpha": [0, 0.5]}}}, "is not fitted"),
        ({"mackintosh": {"cues": {"a": {"alpha": 0.1}}}}, "Did you mean 'A'"),
        ({"slm": {"bin_s": 0.001}}, "Raise bin_s"),
    ],
)
def test_wrong_settings_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        run_models(experience("300A+"), choose_models(table))
