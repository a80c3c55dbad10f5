"""The [plan] table."""

from typing import Literal

from pydantic import Field, field_validator

from contingo.common.settings import Settings
from contingo.designs.responders import Responder

CUE_GAIN = 4.0


class PlanSettings(Settings):
    """What is assumed about the animals, and what is asked of the experiment. See docs/planning.md."""

    power: float = Field(0.8, ge=0.5, le=0.99)
    alpha: float = Field(0.05, ge=0.002, le=0.5)
    cue: str | None = None
    k: float | None = Field(None, gt=0, le=1e6)
    # The SD of ln(outcomes to acquisition) between rats of one group, in Harris & Gallistel's 168.
    spread: float = Field(1.13, ge=0, le=5)
    animal: Responder = Field(default_factory=Responder)
    simulations: int = Field(500, ge=0, le=100_000)
    most_trials: int = Field(1000, ge=1, le=100_000)
    most_animals: int = Field(100, ge=2, le=1000)
    candidates: dict[str, list[str]] = Field(default_factory=dict)
    observe: Literal["all", "probes"] = "all"
    noise: float = Field(0.25, gt=0)

    @field_validator("animal")
    @classmethod
    def _learns_by_the_law(cls, animal: Responder) -> Responder:
        if "onset_trial" in animal.model_fields_set:
            raise ValueError("each animal's onset follows from k and spread. Set those in its place.")
        return animal

    @property
    def cue_gain(self) -> float:
        return self.animal.cue_gain if "cue_gain" in self.animal.model_fields_set else CUE_GAIN
