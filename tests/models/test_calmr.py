"""The associative models against calmr 0.8.0's outputs, run from calmr's own design strings."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from model_runs import run, state

from contingo.designs.protocol import design_record
from contingo.models.catalogue import choose_models
from contingo.models.experience import experience_of
from contingo.models.running import run_models
from contingo.models.temporal_difference import learn_values
from contingo.record import Record, Session

SERIAL = [
    "acq_ext",
    "blocking",
    "cond_inhibition",
    "degraded_contingency",
    "higher_order_5stim",
    "overshadowing",
]
DESIGNS = [*SERIAL, "blocking_simultaneous"]


def reference(shared_data, model, design):
    given = json.loads((shared_data / "calmr" / model / f"{design}.json").read_text())
    table = pl.read_csv(shared_data / "calmr" / model / f"{design}.csv", infer_schema_length=None)

    def output(name, s1, s2="US"):
        rows = table.filter(output=name, s1=s1)
        rows = rows.filter(s2=s2) if rows["s2"].is_not_null().any() else rows
        return rows["value"].to_numpy()

    return given, [cue for cue in given["stimuli"] if cue != "US"], output


def settings(given, cues, by_cue, of_outcome):
    values = given["parameters"]
    own = {cue: {ours: values[theirs][cue] for ours, theirs in by_cue.items()} for cue in cues}
    return {"cues": own} | {ours: values[theirs]["US"] for ours, theirs in of_outcome.items()}


DELTA_RULE = {"beta": "betas_on", "beta_off": "betas_off", "asymptote": "lambdas"}
ATTENTION = {"alpha": "alphas", "theta": "thetas", "alpha_min": "min_alphas", "alpha_max": "max_alphas"}
MODELS = {
    "rescorla_wagner": ("RW1972", {"alpha": "alphas"}, DELTA_RULE, {"weight": "associations"}),
    "mackintosh": (
        *("MAC1975_usonly", ATTENTION, DELTA_RULE),
        {"weight": "associations", "associability": "associabilities"},
    ),
    "pearce_kaye_hall": (
        *("PKH1982_usonly", ATTENTION),
        {"beta_excitatory": "betas_ex", "beta_inhibitory": "betas_in", "asymptote": "lambdas"},
        {"inhibition": "associations_IV", "associability": "associabilities"},
    ),
    "socr": (
        *("SM2007_order0", {"salience": "alphas", "asymptote": "lambdas", "k1": "omegas"}),
        {"salience_outcome": "alphas", "asymptote": "lambdas", "k1": "omegas"},
        {"weight": "associations"},
    ),
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("model", MODELS)
def test_trial_based_models(shared_data, model, design):
    folder, by_cue, of_outcome, states = MODELS[model]
    given, cues, output = reference(shared_data, folder, design)
    found = run(model, given["design"], settings(given, cues, by_cue, of_outcome), context=False)
    for cue in cues:
        for ours, theirs in states.items():
            assert state(found, ours, cue) == pytest.approx(output(theirs, cue), abs=1e-9)
        for other in cues if model == "socr" else []:
            assert state(found, f"link to {other}", cue) == pytest.approx(
                output("associations", cue, other), abs=1e-9
            )
    if model != "socr":
        responses = sum(output("responses", cue) for cue in cues)
        assert found["predictions"]["prediction"].to_numpy() == pytest.approx(responses, abs=1e-9)


def cue_values(given, cue, output):
    """calmr's weights for a cue's two bins before each trial, averaged, and 0 on trials without the cue."""
    shown = [any(cue in period for period in trial["periods"]) for trial in given["trials"]]
    return output("associations", cue).reshape(len(shown), 2).mean(axis=1) * shown


def idle_bins(given):
    """The bins by which calmr decays its traces before each trial: from the last onset to the next."""
    onsets = pl.DataFrame(given["events"]).group_by("trial", maintain_order=True)
    edges = onsets.agg(first=pl.col("time").min(), last=pl.col("time").max())
    return ((edges["first"] - edges["last"].shift()) * 2).fill_null(40).to_list()


@pytest.mark.parametrize("design", SERIAL)
def test_temporal_difference(shared_data, design):
    """calmr decays traces for a trial's 4 bins, 1 more, and the idle bins: trials are set that far apart."""
    given, cues, output = reference(shared_data, "TD", design)
    chosen = settings(given, cues, {"alpha": "alphas"}, DELTA_RULE) | {"step_s": 0.5, "outcome_s": 1}
    chosen |= {"gamma": given["parameters"]["gamma"], "trace": given["parameters"]["sigma"]}
    record = design_record(
        {"groups": {"g": " ".join(given["design"])}, "timing": {"cue_s": 1}, "context": False}
    )
    session = record.subjects[0].sessions[0]
    onsets = np.cumsum(np.array(idle_bins(given)) + 5) / 2

    def moved(times):
        trial = np.searchsorted(session.trials["end_s"], times)
        return times + (onsets - session.trials["start_s"].to_numpy())[trial]

    retimed = Session(
        "1",
        {name: moved(times) for name, times in session.events.items()},
        np.array([[0, onsets[-1] + 1]]),
        trials=session.trials.with_columns(start_s=onsets, end_s=onsets + 1),
    )
    experience = experience_of(Record((replace(record.subjects[0], sessions=(retimed,)),)))
    found = run_models(experience, choose_models({"temporal_difference": chosen}))
    for cue in cues:
        assert state(found, "value", cue) == pytest.approx(cue_values(given, cue, output), abs=1e-9)


def test_temporal_difference_with_a_simultaneous_outcome(shared_data):
    """calmr ends each trial, probes too, with a step that teaches after an extra decay. So does this."""
    given, cues, output = reference(shared_data, "TD", "blocking_simultaneous")
    steps = []
    for trial, idle in zip(given["trials"], idle_bins(given), strict=True):
        shown, teaches = trial["periods"][0], not trial["probe"]
        for moment in range(2):
            active = [2 * index + moment if cue in shown else -1 for index, cue in enumerate(cues)]
            steps.append((active, "US" in shown, teaches, (idle - 1) * (teaches and moment == 0)))
        steps.append(([-1, -1], False, True, teaches))
    active, outcome, teaches, pause = (np.array(column) for column in zip(*steps, strict=True))
    values, trials = given["parameters"], np.arange(0, len(steps), 3)[:, None] + [0, 2]
    rates = (*(values[name]["US"] for name in DELTA_RULE.values()), values["gamma"], values["sigma"])
    alpha = np.repeat([values["alphas"][cue] for cue in cues], 2)
    found = learn_values(active, outcome * 1.0, teaches, pause * 1.0, trials, alpha, rates)
    for index, cue in enumerate(cues):
        assert found[:, index] == pytest.approx(cue_values(given, cue, output), abs=1e-9)
