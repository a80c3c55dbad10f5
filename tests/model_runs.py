"""Short ways to run models in tests."""

import polars as pl

from contingo.designs.protocol import design_record
from contingo.models.catalogue import choose_models
from contingo.models.experience import experience_of
from contingo.models.running import run_models


def experience(sessions, **design):
    return experience_of(design_record({"groups": {"g": sessions}, **design}))


def run(model, sessions, settings=None, **design):
    return run_models(experience(sessions, **design), choose_models({model: settings or {}}))


def predictions(model, sessions, settings=None, **design):
    return run(model, sessions, settings, **design)["predictions"]["prediction"].to_list()


def probes(model, sessions, settings=None, **design):
    found = run_models(
        experience(sessions, **design), choose_models({model: settings or {}}), probes_only=True
    )
    return found["predictions"]["prediction"].to_list()


def state(found, quantity, of):
    return found["states"].filter(pl.col("quantity") == quantity, pl.col("of") == of)["value"].to_list()
