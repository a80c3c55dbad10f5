"""The models by name, and the ``[models.NAME]`` tables that choose them."""

from collections.abc import Iterable, Mapping
from typing import Any

from contingo.common.errors import InputError, suggest
from contingo.models.kalman import Kalman
from contingo.models.latent_cause import LatentCause
from contingo.models.mackintosh import Mackintosh
from contingo.models.model import Model
from contingo.models.pearce_kaye_hall import PearceKayeHall
from contingo.models.plm import PLM
from contingo.models.rate_estimation import RateEstimation
from contingo.models.rescorla_wagner import RescorlaWagner
from contingo.models.slm import SLM
from contingo.models.socr import SOCR
from contingo.models.splm import SPLM
from contingo.models.sspl import SSPL
from contingo.models.temporal_difference import TemporalDifference
from contingo.models.van_hamme_wasserman import VanHammeWasserman

MODELS: dict[str, type[Model]] = {
    "slm": SLM,
    "plm": PLM,
    "splm": SPLM,
    "sspl": SSPL,
    "rescorla_wagner": RescorlaWagner,
    "van_hamme_wasserman": VanHammeWasserman,
    "socr": SOCR,
    "mackintosh": Mackintosh,
    "pearce_kaye_hall": PearceKayeHall,
    "kalman": Kalman,
    "latent_cause": LatentCause,
    "temporal_difference": TemporalDifference,
    "rate_estimation": RateEstimation,
}

ModelChoice = Mapping[str, Model | Mapping[str, Any]] | Iterable[str | Model] | str | Model


def choose_models(chosen: ModelChoice | None, stated: Any = None) -> dict[str, Model]:
    """Models from their names, their tables or themselves. A name takes its table from those ``stated``.

    None chosen means those stated, or else all. A table under another name says which model it is a variant
    of, with ``model = "slm"``.
    """
    if not isinstance(stated := stated or {}, Mapping):
        raise InputError(f"models: found {stated!r:.80}. Write a table for each, such as [models.slm].")
    chosen = [chosen] if isinstance(chosen, str | Model) else chosen or stated or list(MODELS)
    names: dict[type[Model], str] = {kind: name for name, kind in MODELS.items()}
    tables: list[tuple[Any, Any]] = (
        list(chosen.items())
        if isinstance(chosen, Mapping)
        else [
            (names.get(type(one), type(one).__name__), one)
            if isinstance(one, Model)
            else (one, stated.get(one, {}))
            for one in chosen
        ]
    )
    if len(dict(tables)) < len(tables):
        raise InputError("two models have the same name. Give them as a dictionary, each under its own name.")
    return {str(name): _model(name, table) for name, table in tables}


def _model(name: str, table: Model | Mapping[str, Any]) -> Model:
    if isinstance(table, Model):
        return table
    if not isinstance(table, Mapping):
        raise InputError(f"models.{name}: found {table!r:.80}. Write [models.NAME], then its settings.")
    kind = str(table.get("model", name))
    if kind.casefold() not in MODELS:
        raise InputError(f"there is no model {kind!r}. {suggest(kind, MODELS)}")
    settings = {key: value for key, value in table.items() if key != "model"}
    return MODELS[kind.casefold()].parse(settings, within=f"models.{name}")
