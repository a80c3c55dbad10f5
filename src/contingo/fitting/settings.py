"""The [compare] table."""

from typing import Literal

from pydantic import Field

from contingo.common.settings import Settings

LikelihoodName = Literal["normal", "count", "binomial", "proportion"]


class CompareSettings(Settings):
    """What the models are fitted to, and how. See docs/design-files.md.

    Left unstated, ``fit_to`` is ``"rows"`` for a table of observations and ``"each_animal"`` for a record,
    and ``likelihood`` is ``"normal"`` for a table and follows ``measure`` for a record.
    """

    observed: str | None = None
    fit_to: Literal["means", "rows", "each_animal"] | None = None
    likelihood: LikelihoodName | None = None
    baseline: bool | None = None
    direction: Literal["increase", "decrease"] | None = None
    held_out: list[str] = Field(default_factory=list)
    response: str | None = None
    measure: Literal["count", "time", "any"] = "count"
    bootstrap: int = Field(0, ge=0, le=100_000)
    recovery: int = Field(0, ge=0, le=100_000)
    seed: int = Field(0, ge=0)
