"""A protocol: each group's sessions, and their timing."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from contingo.common.settings import Settings, as_list
from contingo.designs.notation import CONTEXT, MOST_TRIALS, Block, parse_trials

MOST_SESSIONS = 1_000_000
MOST_DESIGN_SECONDS = 1e9


class Timing(Settings):
    """When things happen. A trial is an interval, then its cues, then the trace, then the outcome."""

    cue_s: float = Field(30.0, ge=0.001)
    trial_s: float = Field(120.0, gt=0)
    interval: Literal["fixed", "exponential"] = "fixed"
    trace_s: float = 0.0
    background_per_s: float = Field(0.0, ge=0)
    background_in_cue: bool = True

    def changed_by(self, *others: "Timing") -> "Timing":
        """This timing, with whatever the others state in its place."""
        stated = {key: getattr(other, key) for other in others for key in other.model_fields_set}
        return self.model_copy(update=stated) if stated else self

    def busy_s(self, periods: Any) -> Any:
        """How much of a trial its cues and trace take."""
        return periods * self.cue_s + max(self.trace_s, 0.0)


class SessionPlan(Settings):
    """One session, run ``repeat`` times, each ``after_s`` from the end of the session before."""

    trials: str
    context: str | None = Field(None, min_length=1)
    after_s: float = Field(86_400.0, ge=0)
    repeat: int = Field(1, ge=1)
    phase: str | None = None
    timing: Timing = Field(default_factory=Timing)

    @field_validator("trials")
    @classmethod
    def _parses(cls, trials: str) -> str:
        parse_trials(trials)
        return trials

    @property
    def blocks(self) -> tuple[Block, ...]:
        return parse_trials(self.trials)

    @property
    def trial_count(self) -> int:
        return sum(sum(block.counts) for block in self.blocks)


class Group(Settings):
    """Animals that are treated alike."""

    sessions: list[SessionPlan] = Field(min_length=1)
    animals: int | None = Field(None, ge=1)
    lesion: Literal["context"] | None = None
    timing: Timing = Field(default_factory=Timing)

    @field_validator("sessions", mode="before")
    @classmethod
    def _as_tables(cls, sessions: Any) -> Any:
        return [{"trials": session} if isinstance(session, str) else session for session in as_list(sessions)]

    def context_of(self, session: SessionPlan) -> str:
        """A session that names no context is in that of the group's first."""
        return session.context or self.sessions[0].context or CONTEXT


class Design(Settings):
    """Groups and their timing. ``context = false`` leaves the context out of what the models see."""

    groups: dict[str, Group] = Field(min_length=1)
    timing: Timing = Field(default_factory=Timing)
    animals: int = Field(1, ge=1)
    seed: int = Field(0, ge=0)
    context: bool = True

    @field_validator("groups", mode="before")
    @classmethod
    def _as_tables(cls, groups: Any) -> Any:
        if not isinstance(groups, Mapping):
            return groups
        return {
            name: {"sessions": group} if isinstance(group, str | list | tuple) else group
            for name, group in groups.items()
        }

    def timing_of(self, group: Group, session: SessionPlan) -> Timing:
        return self.timing.changed_by(group.timing, session.timing)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        events, sessions = 0.0, 0
        for name, group in self.groups.items():
            seconds = 0.0
            for number, session in enumerate(group.sessions, 1):
                timing = self.timing_of(group, session)
                periods = max(len(kind.periods) for block in session.blocks for kind in block.types)
                if timing.busy_s(max(periods, 1)) + 0.001 > timing.trial_s or timing.trace_s < -timing.cue_s:
                    raise ValueError(
                        f"group {name!r}, session {number}: {max(periods, 1)} x cue_s = {timing.cue_s:g} and "
                        f"trace_s = {timing.trace_s:g} do not fit in trial_s = {timing.trial_s:g}. A trial "
                        "needs time before its cue, and the outcome cannot precede the cue."
                    )
                runs = session.repeat * (group.animals or self.animals)
                sessions += runs
                events += runs * session.trial_count * (1 + timing.background_per_s * timing.trial_s)
                seconds += session.repeat * (session.trial_count * timing.trial_s + session.after_s)
            if seconds > MOST_DESIGN_SECONDS:
                raise ValueError(f"group {name!r} would run for over 30 years. Give times in seconds.")
        if events > MOST_TRIALS or sessions > MOST_SESSIONS:
            raise ValueError(
                f"this design has {events:,.0f} trials and background outcomes in {sessions:,} sessions, and "
                f"the limits are {MOST_TRIALS:,} and {MOST_SESSIONS:,}. Use fewer animals or trials."
            )
        return self
