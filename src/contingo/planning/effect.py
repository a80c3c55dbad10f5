"""A known effect: a design, and the ordering of its probes that animals show."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.common.settings import Settings
from contingo.designs.design import Design
from contingo.designs.protocol import design_record
from contingo.fitting.observed import Observed, read_observed
from contingo.models.catalogue import choose_models
from contingo.models.experience import experience_of
from contingo.models.model import Model, TrialModel

# A difference counts at this share of the largest prediction compared. Less would show in no experiment.
MARGIN = 0.02
# A serial cue is written A>B, so the signs between terms need spaces around them.
RELATION = re.compile(r"\s+([<=>])\s+")
TERM = re.compile(r"(?P<group>[^:]+):(?P<cues>[^:@]*)(?:@(?P<session>\d+))?")


class EffectSettings(Settings):
    """The [effect] table. ``bin_s`` goes to every trial-based model that states none."""

    shows: list[str] = Field(min_length=1)
    says: str = ""
    bin_s: float | None = Field(None, ge=0.001)


@dataclass(frozen=True, eq=False)
class Effect:
    """Each row of ``contrasts`` weighs the ``terms``. Its sum must be positive, or nil if ``equal``."""

    title: str
    settings: EffectSettings
    terms: list[str]
    observed: Observed
    contrasts: Floats
    equal: list[bool]
    models: Mapping[str, Model]

    @classmethod
    def of(cls, title: str, design: Design, table: Mapping[str, Any], models: Mapping[str, Any]) -> "Effect":
        settings = EffectSettings.parse(table, within="effect")
        relations: list[tuple[list[str], str, list[str]]] = []
        for ordering in settings.shows:
            parts = RELATION.split(ordering.strip())
            sides = [
                [term.strip() for term in side.split(" + ") if term.strip() != "0"] for side in parts[::2]
            ]
            if (
                len(sides) < 2
                or not any(sides)
                or not all(TERM.fullmatch(term) for side in sides for term in side)
            ):
                raise InputError(
                    f'effect.shows: cannot read {ordering!r}. Write it like "control:B > blocked:B", with '
                    "spaces around >, < and =."
                )
            relations += zip(sides, parts[1::2], sides[1:], strict=False)
        terms = list(dict.fromkeys(term for left, _, right in relations for term in left + right))
        rows = pl.DataFrame([found.groupdict() for term in terms if (found := TERM.fullmatch(term))])
        experience = experience_of(design_record(design))
        try:
            observed, _ = read_observed(rows.cast(pl.String).with_columns(value=0), experience)
        except InputError as error:
            raise InputError(f"effect.shows: in {terms[(error.line or 1) - 1]!r}, {error.problem}") from None
        contrasts = [
            [(left.count(term) - right.count(term)) * (-1.0 if sign == "<" else 1.0) for term in terms]
            for left, sign, right in relations
        ]
        equal = [sign == "=" for _, sign, _ in relations]
        return cls(
            title,
            settings,
            terms,
            observed,
            np.array(contrasts),
            equal,
            choose_models(models) if models else {},
        )

    def adapted(self, model: Model) -> Model:
        """The model with the settings that this effect calls for, except those that it states itself."""
        wanted: dict[str, Any] = (
            {"bin_s": self.settings.bin_s} if self.settings.bin_s and isinstance(model, TrialModel) else {}
        )
        for own in self.models.values():
            wanted |= {key: getattr(own, key) for key in own.model_fields_set if type(own) is type(model)}
        return model.model_copy(
            update={key: value for key, value in wanted.items() if key not in model.model_fields_set}
        )

    def verdict(self, predictions: Floats) -> str:
        """``shown``, ``reversed`` if some ordering comes out the other way, or ``absent``."""
        largest = np.abs(predictions).max()
        if not 1e-9 < largest < 1e6:
            return "absent"
        differences, margin = self.contrasts @ predictions, MARGIN * largest
        if np.where(self.equal, np.abs(differences) <= margin, differences > margin).all():
            return "shown"
        return "reversed" if (differences[~np.array(self.equal)] < -margin).any() else "absent"
