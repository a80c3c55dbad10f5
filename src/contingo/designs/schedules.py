"""Reinforcement schedules, and the simulated animals that respond on them."""

import re
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from contingo.common.settings import Settings
from contingo.designs.design import MOST_DESIGN_SECONDS, MOST_SESSIONS

SCHEDULE = re.compile(r"(FR|VR|FI|VI)[\s-]*(\d{1,9}(?:\.\d{1,6})?)\s*S?|EXT|CRF")
MOST_EVENTS = 20_000_000


class OperantResponder(Settings):
    """Responds in bouts at random times, and learns nothing: what varies is the evidence that it meets.

    ``bout_every_s`` is the mean pause between bouts. A bout has a geometric number of responses, with mean
    ``bout_responses``, that lie a mean of ``within_bout_s`` apart.
    """

    bout_every_s: float = Field(30.0, ge=0.01)
    bout_responses: float = Field(4.0, ge=1, le=1e6)
    within_bout_s: float = Field(1.0, ge=0.01)

    @property
    def per_s(self) -> float:
        return self.bout_responses / (self.bout_every_s + (self.bout_responses - 1) * self.within_bout_s)


class OperantGroup(Settings):
    """Animals on one schedule, or yoked to another group, animal by animal.

    With ``delay_s``, an earned outcome hangs fire, and responses meanwhile do nothing. Free outcomes come a
    mean of ``free_every_s`` apart, at random times unless ``free_evenly``.
    """

    schedule: str = "EXT"
    delay_s: float = Field(0.0, ge=0, le=MOST_DESIGN_SECONDS)
    free_every_s: float | None = Field(None, ge=0.01)
    free_evenly: bool = False
    yoked_to: str | None = None
    responder: OperantResponder | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_schedule(cls, value: Any) -> Any:
        return {"schedule": value} if isinstance(value, str) else value

    @field_validator("schedule")
    @classmethod
    def _known(cls, schedule: str) -> str:
        if not (found := SCHEDULE.fullmatch(schedule.strip().upper())):
            raise ValueError(
                f"found {schedule!r}. Write FR 5 or VR 10 (responses), FI 60 or VI 30 (seconds), CRF or EXT."
            )
        if found[1] in ("FR", "VR") and (float(found[2]) < 1 or (found[1] == "FR" and float(found[2]) % 1)):
            raise ValueError(f"found {schedule!r}. A ratio is at least 1, and a fixed one is a whole number.")
        return f"{found[1]} {found[2]}" if found[1] else found[0].replace("CRF", "FR 1")

    @model_validator(mode="after")
    def _yoked_alone(self) -> Self:
        if self.yoked_to and (others := self.model_fields_set - {"yoked_to", "responder"}):
            raise ValueError(
                f"a yoked group gets its partners' outcomes. Remove {', '.join(sorted(others))}."
            )
        return self


class OperantDesign(Settings):
    """Groups on schedules. ``responder`` serves every group that has none of its own."""

    groups: dict[str, OperantGroup] = Field(min_length=1)
    responder: OperantResponder = Field(default_factory=OperantResponder)
    other_responses: dict[str, OperantResponder] = Field(default_factory=dict)
    animals: int = Field(1, ge=1)
    sessions: int = Field(1, ge=1)
    session_s: float = Field(3600.0, gt=0, le=MOST_DESIGN_SECONDS)
    tick_s: float = Field(0.01, ge=1e-6, le=1)
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        masters = {name: group for name, group in self.groups.items() if not group.yoked_to}
        if taken := {"response", "outcome"} & set(self.other_responses):
            raise ValueError(f"other_responses: the name {taken.pop()!r} is taken. Choose another.")
        per_s = 0.0
        for name, group in self.groups.items():
            if group.yoked_to and group.yoked_to not in masters:
                raise ValueError(
                    f"group {name!r} is yoked to {group.yoked_to!r}, but the groups with a schedule of their "
                    f"own are: {', '.join(masters) or 'none'}."
                )
            responders = [group.responder or self.responder, *self.other_responses.values()]
            per_s += sum(responder.per_s for responder in responders)
            per_s += 1 / group.free_every_s if group.free_every_s else 0
        runs = self.animals * self.sessions
        if runs * self.session_s * per_s > MOST_EVENTS or runs * len(self.groups) > MOST_SESSIONS:
            raise ValueError(
                f"this design has about {runs * self.session_s * per_s:,.0f} events in "
                f"{runs * len(self.groups):,} sessions, and the limits are {MOST_EVENTS:,} and "
                f"{MOST_SESSIONS:,}. Use fewer animals or shorter sessions."
            )
        return self
