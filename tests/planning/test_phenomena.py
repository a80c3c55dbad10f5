import numpy as np
import pytest

from contingo.cli import main
from contingo.common.errors import InputError
from contingo.models.model import TimedModel
from contingo.study.phenomena import phenomena

# What each model is known from the literature to show, and to miss.
KNOWN = {
    "rescorla_wagner": (
        "acquisition extinction overshadowing blocking unblocking conditioned_inhibition overexpectation "
        "superconditioning relative_validity outcome_pre_exposure degradation degradation_signalled "
        "trial_spacing",
        "backward_blocking recovery_from_overshadowing latent_inhibition negative_patterning "
        "positive_patterning second_order_conditioning sensory_preconditioning spontaneous_recovery "
        "time_scale_invariance partial_reinforcement_extinction degradation_afterwards",
    ),
    "van_hamme_wasserman": ("blocking backward_blocking recovery_from_overshadowing", "latent_inhibition"),
    "socr": (
        "blocking recovery_from_overshadowing latent_inhibition sensory_preconditioning",
        "trace_conditioning",
    ),
    "mackintosh": ("blocking overshadowing", "conditioned_inhibition overexpectation backward_blocking"),
    "pearce_kaye_hall": ("latent_inhibition blocking unblocking conditioned_inhibition", "backward_blocking"),
    "kalman": (
        "backward_blocking latent_inhibition recovery_from_overshadowing",
        "second_order_conditioning",
    ),
    "latent_cause": ("renewal latent_inhibition negative_patterning", "outcome_size"),
    "temporal_difference": ("second_order_conditioning blocking trace_conditioning", "latent_inhibition"),
    "rate_estimation": (
        "time_scale_invariance trial_spacing truly_random_control blocking",
        "negative_patterning",
    ),
    "slm": (
        "degradation degradation_afterwards backward_blocking",
        "degradation_delayed conditioned_inhibition",
    ),
    "sspl": ("degradation_delayed", "outcome_size"),
}


def test_the_table_agrees_with_what_each_model_is_known_for():
    table = phenomena(list(KNOWN), samples=0, workers=1)["phenomena"]
    assert table["effect"].n_unique() >= 25
    for model, (shows, misses) in KNOWN.items():
        shown = dict(table.filter(model=model).select("effect", "shown").rows())
        assert [effect for effect in shows.split() if not shown[effect]] == [], model
        assert [effect for effect in misses.split() if shown[effect]] == [], model


def test_variants_mend_known_failures():
    models = {"rescorla_wagner": {"configural": True}, "slm": {"preventive": True}}
    table = phenomena(models, effects=["negative_patterning", "conditioned_inhibition"], samples=0)[
        "phenomena"
    ]
    assert table["shown"].to_list() == [True, False, True, True]


def test_no_setting_gives_rescorla_wagner_backward_blocking():
    table = phenomena("rescorla_wagner", effects=["backward_blocking", "blocking", "outcome_size"])[
        "phenomena"
    ]
    never, sometimes, always = table["share_of_range"]
    assert 0 == never < sometimes < always == 1


class Reminiscence(TimedModel):
    def learn(self, seen):
        return np.full(len(seen.present), np.log(seen.after_s[-1]))


def test_a_users_own_model_and_effect(tmp_path, capsys):
    assert phenomena([Reminiscence()], effects="spontaneous_recovery")["phenomena"]["shown"].to_list() == [
        True
    ]
    (tmp_path / "mine.toml").write_text(
        '[groups]\ng = ["A+", "#A", "A+", "#A"]\n[effect]\nshows = ["g:A@2 > g:A@4"]\n'
    )
    arguments = ["--model", "kalman", "--effect", "blocking", "--add", str(tmp_path), "--samples", "2"]
    assert main(["phenomena", *arguments, "--out", str(tmp_path / "out")]) == 0
    assert "mine,kalman,false,reversed,0.0" in (tmp_path / "out/phenomena.csv").read_text()
    assert "No model shows: mine." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("shows", "message"),
    [
        ("g:A>g:B", "cannot read"),
        ("g:A", "cannot read"),
        ("g:A > h:A", "in 'h:A'"),
        ("g:A > g:C", "in 'g:C'"),
    ],
)
def test_a_wrong_ordering_is_named(shows, message):
    with pytest.raises(InputError, match=message):
        phenomena("kalman", effects={"groups": {"g": "A+ #A #B"}, "effect": {"shows": [shows]}})
