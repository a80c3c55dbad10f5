"""The study file's [choice] table."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from contingo.analyses.verdicts import Alpha
from contingo.common.settings import Settings, as_list
from contingo.stats.steady_choice import MOST_CORRELATION


def _as_texts(values: Any) -> Any:
    return [str(value) if isinstance(value, bool) else value for value in as_list(values)]


# One value of a column, or several that mean the same.
Values = Annotated[tuple[str, ...], BeforeValidator(_as_texts), Field(min_length=1)]
# The trials on which every named column has one of its values.
Condition = Annotated[dict[str, Values], Field(min_length=1)]


class ChoiceSettings(Settings):
    """Where the choices are: in the trial table's column ``choice``, or else the two ``options`` are events.

    Probabilities are those of the first option. The trials before the first that meets ``change`` are the
    baseline, and on trials that meet ``flip`` the two options swap.
    """

    choice: str | None = None
    options: tuple[Values, Values] | None = None
    stimulus: str | None = None
    reward: str | None = None
    change: Condition | None = None
    flip: Condition | None = None
    stated: float | None = Field(None, gt=0, lt=1)
    stimulus_prior: tuple[PositiveFloat, PositiveFloat] = (0.5, 0.5)
    credible_mass: float = Field(0.95, ge=0.5, le=0.999)
    stable_width: float = Field(0.2, gt=0, le=1)
    most_correlation: float = Field(MOST_CORRELATION, ge=0, le=0.99)
    change_point_criterion: PositiveFloat = 2.0
    alpha: Alpha = 0.05

    @model_validator(mode="after")
    def _names_the_choice(self) -> Self:
        if self.choice is None and self.options is None:
            raise ValueError('give choice = "COLUMN" of the trial table, or options = ["EVENT", "EVENT"].')
        if self.choice is None and (self.stimulus or self.reward):
            raise ValueError(
                'stimulus and reward are columns of a trial table, so give choice = "COLUMN" too.'
            )
        return self
