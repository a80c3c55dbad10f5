import numpy as np
import pytest
from model_runs import experience, probes, run, state

from contingo.common.errors import InputError
from contingo.models.catalogue import choose_models
from contingo.models.graph_posterior import graph_posterior
from contingo.models.running import run_models

REFERENCE = {
    "3T+": (0.962822780, 0.405411191, 0.843003413),
    "3T+/12-": (0.991827694, 0.066621058, 0.993791335),
    "3T+ 12+": (0.601883041, 0.499542896, 0.352953906),
    "3T+/12+": (0.601883041, 0.499542896, 0.352953906),
    "1T+": (0.618874773, 0.338475499, 0.281250000),
    "15T+": (0.999999995, 0.287616942, 0.999999969),
}


@pytest.mark.parametrize("training", REFERENCE)
@pytest.mark.parametrize(("model", "share"), [("slm", 1), ("sspl", 0.5)])
def test_reference_values(training, model, share):
    lesioned = {"sessions": [training, "#T"], "lesion": "context"}
    found = probes(model, [training, "#T #"]) + probes(model, lesioned)
    assert found == pytest.approx(share * np.array(REFERENCE[training]), abs=1e-9)


def six_graphs(alone, cued, priors=((1, 1),) * 4, p_null=0.9, outside=5, background=True):
    """The paper's model on a grid: each graph's posterior, and its mean context, tone and edge weights."""
    nodes, masses = np.polynomial.legendre.leggauss(24)
    b, c, t, edge = np.ix_(*[(nodes + 1) / 2] * 4)
    prior = 1
    for weight, mass, (first, second) in zip((b, c, t, edge), np.ix_(*[masses] * 4), priors, strict=True):
        prior = prior * mass * weight ** (first - 1) * (1 - weight) ** (second - 1)
    flat = prior / (edge ** (priors[3][0] - 1) * (1 - edge) ** (priors[3][1] - 1))
    evidence, means = [], []
    for has_c, has_t, has_edge in [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 1), (1, 1, 0), (1, 1, 1)]:
        without = 1 - (1 - b * (background or not has_c)) * (1 - has_c * c)
        with_tone = 1 - (1 - b * (background or not (has_c or has_t))) * (1 - has_c * c) * (1 - has_t * t)
        joint = prior / prior.sum() if has_edge else flat / flat.sum()
        joint = (
            joint
            * (1 - b) ** outside
            * edge ** sum(cued)
            * (1 - edge) ** (sum(alone) + outside * (not has_edge))
        )
        joint = (
            joint
            * without ** alone[0]
            * (1 - without) ** alone[1]
            * with_tone ** cued[0]
            * (1 - with_tone) ** cued[1]
        )
        evidence.append(joint.sum())
        means.append(
            [(joint * weight).sum() / joint.sum() for weight in (has_c * c, has_t * t, has_edge * edge)]
        )
    posterior = np.array([p_null] + [(1 - p_null) / 5] * 5) * evidence
    return posterior / posterior.sum(), *np.transpose(means)


@pytest.mark.parametrize("background", [True, False])
def test_plm_and_splm_against_the_grid(background):
    priors = ((2, 3), (1, 4), (3, 1), (2, 5))
    names = [f"{link}_{shape}" for link in ("background", "context", "cue", "edge") for shape in "ab"]
    settings = dict(zip(names, np.ravel(priors).tolist(), strict=True)) | {"background": background}
    posterior, context, tone, edge = six_graphs((2, 6), (3, 1), priors, background=background)
    in_context = 1 - (1 - context) * (1 - edge * tone)
    both = 1 - (1 - context) * (1 - tone)
    design = ["3T+ T- 2+", "#T # #T(Context)"]
    assert probes("plm", design, settings) == pytest.approx([tone[5], in_context[5], both[5]], abs=1e-12)
    assert probes("splm", design, settings) == pytest.approx(
        np.array([tone, in_context, both]) @ posterior, abs=1e-12
    )
    found = run("splm", design, settings)
    assert [state(found, "graph", graph)[-1] for graph in "123456"] == pytest.approx(posterior, abs=1e-12)


def test_sspl_learns_structure_first_and_weights_later():
    posterior, *_ = six_graphs((0, 3), (3, 0))
    _, context, tone, _ = six_graphs((2, 4), (1, 1), outside=0)
    expected = [posterior @ tone, posterior @ context + 0.5 * 5 / 14 * posterior[3] * tone[3]]
    assert probes("sspl", ["#T", "3T+", "T+ T- 2+", "#T #"])[1:] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("settings", [{"background": False}, {"combination": "rectified"}])
def test_the_variants_keep_the_papers_pattern(settings):
    control, degraded = (probes("slm", [training, "#T"], settings)[0] for training in ("3T+", "3T+ 12+"))
    assert control > degraded + 0.1
    assert abs(degraded - REFERENCE["3T+ 12+"][0]) > 0.01


def test_a_preventive_link_is_found_only_when_allowed():
    design = ["12A+/12AB-", "#B #AB #A"]
    inhibitor, compound, excitor = probes("slm", design, {"preventive": True})
    assert inhibitor < -0.95 < -0.05 < compound < 0.05 < 0.95 < excitor
    assert probes("slm", design)[0] >= 0


@pytest.mark.parametrize("model", ["slm", "plm"])
def test_eight_cues_run_and_state_their_error(model):
    lived = experience(["10AB+/10BC+/10CD-/10EF+/10FG+/10H-", "#B #F #H"])
    found = run_models(lived, choose_models(model), probes_only=True)
    shared, other_shared, never_paired = found["predictions"]["prediction"]
    assert min(shared, other_shared) > 0.6 > 0.25 > never_paired
    assert 0 < float(found.notes[0].reason.split()[-1].rstrip(".")) < 0.004


def test_too_many_cues_are_refused():
    with pytest.raises(InputError, match="13 cues and contexts, and this model takes 12"):
        probes("slm", "ABCDEFGHIJKL+ #A")


def test_the_posterior_from_counts():
    assert graph_posterior(3, 1, 2, 6, p_null=0.5) == pytest.approx(
        six_graphs((2, 6), (3, 1), p_null=0.5)[0], abs=1e-12
    )
    with pytest.raises(InputError, match="whole numbers"):
        graph_posterior(3, -1, 2, 6)
