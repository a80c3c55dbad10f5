"""Running a model on every animal, once for a table or many times for a fit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.common.arrays import Booleans, Floats
from contingo.common.errors import InputError, suggest
from contingo.common.parallel import Workers, parallel_map
from contingo.models.by_cue import ByCue
from contingo.models.experience import Experience
from contingo.models.model import Learned, Model
from contingo.models.observations import Seen
from contingo.record import Note

MOST_STATE_ROWS = 20_000_000


class Runner:
    """A model's inputs for the ``wanted`` trials, made once. Animals that met the same are run as one."""

    def __init__(
        self, model: Model, experience: Experience, wanted: Booleans, keeps_state: bool = False
    ) -> None:
        if model.configural:
            experience = experience.with_configural_cues()
        self.model = model
        self.inputs: list[Seen] = []
        self.animals: list[int] = []
        known: dict[tuple[Any, ...], int] = {}
        for seen in model.inputs(experience, wanted, keeps_state):
            if len(seen.asked):
                self.animals.append(known.setdefault(seen.fingerprint(), len(known)))
                self.inputs += [seen] * (len(known) - len(self.inputs))
        lengths = np.array([len(seen.asked) for seen in self.inputs])
        own, firsts = lengths[self.animals], (np.cumsum(lengths) - lengths)[self.animals]
        self.rows = np.repeat(firsts - np.cumsum(own) + own, own) + np.arange(own.sum())
        # With nothing present, as in a context test under a lesion, nothing is predicted.
        self.nothing = np.flatnonzero(~experience.present[wanted].any(axis=1))

    def predict(self, values: Mapping[str, float]) -> Floats:
        """The wanted trials' predictions, with these values of the model's parameters."""
        return self.by_trial(self.model.model_copy(update=values).answer(self.inputs))

    def error(self, values: Mapping[str, float]) -> float:
        model = self.model.model_copy(update=values)
        return max(model.run(seen).error for seen in self.inputs)

    def by_trial(self, answers: Floats) -> Floats:
        predictions: Floats = answers[self.rows]
        predictions[self.nothing] = 0.0
        return predictions


def check_cues(name: str, model: Model, experiences: Sequence[Experience]) -> None:
    """A misspelt cue would silently keep the default."""
    if isinstance(model, ByCue) and model.cues:
        met = (each.with_configural_cues() if model.configural else each for each in experiences)
        known = {stimulus for each in met for stimulus in each.stimuli}
        if unknown := [cue for cue in model.cues if cue not in known]:
            raise InputError(f"models.{name}: there is no cue {unknown[0]!r}. {suggest(unknown[0], known)}")


def run_models(
    experience: Experience,
    models: Mapping[str, Model],
    *,
    probes_only: bool = False,
    workers: Workers = None,
) -> Findings:
    """The tables ``predictions`` and ``states``, for every trial or for the probes."""
    wanted = experience.probe if probes_only else np.ones(len(experience.probe), dtype=bool)
    if not wanted.any():
        raise InputError("there is no probe to predict. Add one, such as #A, or predict all trials.")
    trials, predictions, states = experience.trials.filter(wanted), [], []
    notes: list[Note] = []
    for name, model in models.items():
        check_cues(name, model, [experience])
        try:
            runner = Runner(model, experience, wanted, keeps_state=True)
            runs = parallel_map(model.run, runner.inputs, f"Running {name}", workers)
        except InputError as error:
            raise InputError(f"models.{name}: {error}") from None
        predicted = runner.by_trial(
            np.concatenate(
                [run.predictions[seen.asked] for run, seen in zip(runs, runner.inputs, strict=True)]
            )
        )
        named = trials.select(pl.lit(name).alias("model"), pl.all())
        predictions.append(named.with_columns(prediction=pl.Series(predicted)))
        states.append(_states(runner, runs, named.drop("cues", "probe"), notes))
        reasons = cautions(predicted, max(run.error for run in runs), experience)
        notes += [Note("caution", f"{name}: {reason}") for reason in reasons]
    return Findings({"predictions": pl.concat(predictions), "states": pl.concat(states)}, tuple(notes))


def cautions(predictions: Floats, error: float, experience: Experience) -> list[str]:
    reasons = []
    if error:
        reasons.append(
            f"its graphs were too tangled for an exact integral. The standard error is up to {error:.2g}."
        )
    if not np.abs(predictions).max() < 1e6 * experience.sizes.max(initial=1):
        reasons.append("its weights swing without limit. Lower its learning rates.")
    return reasons


def _states(runner: Runner, runs: list[Learned], trials: pl.DataFrame, notes: list[Note]) -> pl.DataFrame:
    """One row for each trial and value."""
    labels: dict[tuple[str, str], int] = {}
    blocks = []
    for run, seen in zip(runs, runner.inputs, strict=True):
        codes = [
            labels.setdefault((state.quantity, name), len(labels))
            for state in run.states
            for name in (seen.stimuli if state.names is None else state.names)
        ]
        values = np.concatenate([state.values for state in run.states] or [seen.history()[:, :0]], axis=1)
        blocks.append((values[seen.asked], np.array(codes, dtype=np.int64)))
    own = [blocks[animal] for animal in runner.animals]
    kept = max(
        1, int(np.searchsorted(np.cumsum([values.size for values, _ in own]), MOST_STATE_ROWS, side="right"))
    )
    if kept < len(own):
        notes.append(
            Note("dropped", f"{trials['model'][0]}: to limit its size, states has the first {kept} animals.")
        )
    lengths, widths = np.array([values.shape for values, _ in own[:kept]]).T
    code = np.concatenate([codes[None].repeat(len(values), axis=0).ravel() for values, codes in own[:kept]])
    named = pl.DataFrame(list(labels), schema={"quantity": pl.String, "of": pl.String}, orient="row")
    value = pl.Series("value", np.concatenate([values.ravel() for values, _ in own[:kept]]))
    return trials[np.repeat(np.arange(lengths.sum()), np.repeat(widths, lengths))].hstack(
        [*named[code], value]
    )
