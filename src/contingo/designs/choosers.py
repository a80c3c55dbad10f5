"""Simulated two-option tasks, with choosers whose truth is known."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, model_validator

from contingo.common.arrays import Booleans, Floats
from contingo.common.settings import Settings
from contingo.designs.notation import MOST_TRIALS
from contingo.record import Record, Session, Subject

Probability = Annotated[float, Field(ge=0, le=1)]
TRIAL_S = 10.0


class ChoiceStimulus(Settings):
    """``chooses`` is a steady chooser's P(first option), and ``pays`` each option's P(reward)."""

    chooses: Probability = 0.5
    pays: tuple[Probability, Probability] = (0.8, 0.2)


class ChoiceBlock(ChoiceStimulus):
    """One session. Its ``stimuli``, if it has any, come equally often, in random order."""

    trials: int = Field(ge=1)
    stimuli: dict[str, ChoiceStimulus] = Field(default_factory=dict)


class ChoiceDesign(Settings):
    """Blocks of trials, and who chooses.

    A ``steady`` chooser has streaks with this lag-1 ``correlation``. The agents keep a Beta posterior for
    each option's reward, and carry ``retention`` of their counts from trial to trial. ``ideal`` takes the
    option with the higher mean, and ``thompson`` the one with the higher draw.
    """

    blocks: list[ChoiceBlock] = Field(min_length=1)
    chooser: Literal["steady", "ideal", "thompson"] = "steady"
    correlation: float = Field(0.0, ge=0, lt=1)
    retention: Probability = 1.0
    animals: int = Field(1, ge=1)
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if (trials := self.animals * sum(block.trials for block in self.blocks)) > MOST_TRIALS:
            raise ValueError(
                f"this design has {trials:,} trials, and the limit is {MOST_TRIALS:,}. Use fewer."
            )
        return self


def choice_record(design: ChoiceDesign | Mapping[str, Any]) -> Record:
    """Run the blocks, as phases 1, 2 and so on. Trial tables have ``stimulus``, ``choice`` and ``reward``.

    >>> blocks = [{"trials": 99}, {"trials": 99, "pays": [0.2, 0.8]}]
    >>> record = choice_record({"blocks": blocks, "chooser": "thompson"})
    """
    design = ChoiceDesign.parse(design)
    random = np.random.default_rng(design.seed)
    names = [
        f"{design.chooser}_{number:0{len(str(design.animals))}}" for number in range(1, design.animals + 1)
    ]
    return Record(tuple(_subject(design, name, random) for name in names), simulated=True)


def _subject(design: ChoiceDesign, name: str, random: np.random.Generator) -> Subject:
    sessions = []
    beliefs: dict[str, Floats] = {}
    for number, block in enumerate(design.blocks, 1):
        stimuli: Mapping[str, ChoiceStimulus] = block.stimuli or {"trial": block}
        shown = random.integers(len(stimuli), size=block.trials)
        chosen, rewarded = np.zeros((2, block.trials), dtype=bool)
        for index, (label, stimulus) in enumerate(stimuli.items()):
            own = shown == index
            paid = random.random((own.sum(), 2)) < stimulus.pays
            if design.chooser == "steady":
                chosen[own] = streaks(stimulus.chooses, design.correlation, len(paid), random)
            else:
                chosen[own] = _play(design, paid, beliefs.setdefault(label, np.zeros((2, 2))), random)
            rewarded[own] = np.where(chosen[own], paid[:, 0], paid[:, 1])
        trials = pl.DataFrame(
            {"stimulus": pl.Series(list(stimuli))[shown], "choice": chosen, "reward": rewarded}
        )
        spans = np.array([[0.0, block.trials * TRIAL_S]])
        sessions.append(Session(str(number), {}, spans, trials=trials, phase=str(number)))
    return Subject(name, tuple(sessions), design.chooser)


def streaks(probability: float, correlation: float, trials: int, random: np.random.Generator) -> Booleans:
    """A two-state Markov chain: each choice repeats the last, or else is drawn afresh."""
    drawn_at = np.maximum.accumulate(np.where(random.random(trials) >= correlation, np.arange(trials), 0))
    return (random.random(trials) < probability)[drawn_at]


def _play(design: ChoiceDesign, paid: Booleans, counts: Floats, random: np.random.Generator) -> Booleans:
    """``counts`` has a row for each option, of its misses and rewards, and is kept up."""
    chosen = np.zeros(len(paid), dtype=bool)
    for trial, rewards in enumerate(paid.tolist()):
        draw = random.beta if design.chooser == "thompson" else lambda hits, misses: hits / (hits + misses)
        first, second = (draw(hits + 0.5, misses + 0.5) for misses, hits in counts.tolist())
        chosen[trial] = first > second or (first == second and random.random() < 0.5)
        counts *= design.retention
        option = int(not chosen[trial])
        counts[option, int(rewards[option])] += 1
    return chosen
