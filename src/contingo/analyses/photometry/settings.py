"""The study file's [photometry] table."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, model_validator

from contingo.analyses.verdicts import Alpha
from contingo.common.settings import Settings
from contingo.record.intervals import Cue, Duration, Seconds

WINDOW_S = 1.5
# The paper's mu, nu, alpha and beta: nothing about the mean, and eight ghost data with a variance of 0.225.
PRIOR = (0.0, 0.0, 4.0, 0.9)
Hertz = Annotated[float, Field(ge=1e-5, le=1e6)]


class PhotometryCue(Cue):
    """A cue, or any other event. With ``off`` or ``duration_s``, its offset is analysed too."""

    @model_validator(mode="after")
    def _ends_one_way(self) -> Self:
        if self.off and self.duration_s:
            raise ValueError("give off or duration_s, not both.")
        return self


class TrialByTime(Settings):
    """A table with one row a trial. Times count from the first sample, and ``cue`` names a column."""

    rate_hz: Hertz
    onset_s: Seconds
    offset_s: Seconds | None = None
    cue: str | None = None
    names: dict[str, str] = Field(default_factory=dict)


class PhotometrySettings(Settings):
    """``signal`` names a continuous signal, or with ``table`` the stem of the samples' numbered columns."""

    signal: str
    control: str | None = None
    cue: PhotometryCue | None = None
    cues: dict[str, PhotometryCue] = Field(default_factory=dict)
    table: TrialByTime | None = None
    window_s: Duration = WINDOW_S
    template_trials: int = Field(200, ge=2)
    prior: tuple[float, NonNegativeFloat, Annotated[float, Field(ge=-0.5)], NonNegativeFloat] = PRIOR
    low_pass_hz: Hertz | None = None
    high_pass_hz: Hertz | None = None
    segments: bool = False
    alpha: Alpha = 0.05

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.cue is not None) + bool(self.cues) + (self.table is not None) != 1:
            raise ValueError(
                "give one of cue = ..., named tables [photometry.cues.NAME], and [photometry.table]."
            )
        if self.low_pass_hz and self.high_pass_hz and self.high_pass_hz >= self.low_pass_hz:
            raise ValueError("high_pass_hz must lie below low_pass_hz, or nothing passes. Swap them.")
        return self

    @property
    def named_cues(self) -> dict[str, PhotometryCue]:
        return {"cue": self.cue} if self.cue else self.cues
