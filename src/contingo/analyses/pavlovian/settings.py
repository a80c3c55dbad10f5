"""The study file's [pavlovian] table."""

from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator

from contingo.analyses.verdicts import Alpha
from contingo.record import Record
from contingo.record.intervals import (
    Cue,
    Duration,
    EventNames,
    Seconds,
    WithResponses,
    require_events,
)
from contingo.stats.information import RESOLUTION_S

Direction = Literal["increase", "decrease"]
SIGNS = {"increase": 1, "decrease": -1}


class PavlovianCue(Cue):
    """A cue, with whatever it does not share with the others."""

    outcome: EventNames | None = None
    direction: Direction | None = None
    window_s: Duration | None = None
    trace_s: Seconds | None = None


class PavlovianSettings(WithResponses):
    """What the cue, the outcome and the response are. Several cues or responses are named tables."""

    cue: PavlovianCue | None = None
    cues: dict[str, PavlovianCue] = Field(default_factory=dict)
    outcome: EventNames
    direction: Direction | None = None
    window_s: Duration | None = None
    trace_s: Seconds | None = None
    pre_cue_s: Duration | None = None
    after_outcome_s: Seconds = 15.0
    resolution_s: Duration = RESOLUTION_S
    alpha: Alpha = 0.05
    change_points: bool = True
    sham_draws: int = Field(10, ge=0, le=10_000)
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _one_or_several(self) -> Self:
        for name, one, several in [("cue", self.cue, self.cues), ("response", self.response, self.responses)]:
            if (one is None) == (not several):
                raise ValueError(f"give either {name} = ... or named tables, [pavlovian.{name}s.NAME].")
        return self

    @cached_property
    def named_cues(self) -> dict[str, PavlovianCue]:
        """Each cue by its name, with the shared settings filled in."""
        shared = ("outcome", "direction", "window_s", "trace_s")
        return {
            name: cue.model_copy(
                update={key: getattr(self, key) for key in shared if getattr(cue, key) is None}
            )
            for name, cue in ({"cue": self.cue} if self.cue else self.cues).items()
        }

    @property
    def all_outcomes(self) -> list[str]:
        return [*self.outcome, *(name for cue in self.named_cues.values() for name in cue.outcome or ())]

    def require_events(self, record: Record) -> None:
        require_events(record, self.all_outcomes, "pavlovian.outcome")
        for cue in self.named_cues.values():
            require_events(record, cue.names, "pavlovian.cue")
        for response in self.named_responses.values():
            require_events(record, response.names, "pavlovian.response")
