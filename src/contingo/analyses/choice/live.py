"""Choice evidence for use inside a rig's task code."""

import math

import numpy as np

from contingo.analyses.choice.changes import holds_steady
from contingo.analyses.choice.published import departure, stability
from contingo.analyses.choice.settings import ChoiceSettings
from contingo.analyses.verdicts import RunningVerdict
from contingo.stats.beta import Beta
from contingo.stats.steady_choice import MOST_CORRELATION, Steadiness


class ChoiceEvidence(RunningVerdict):
    """One stimulus's choices, a trial at a time, in constant time and memory.

    The e-value counts against a steady probability, and after ``begin_change`` against the baseline's.
    ``ndkl_nats`` needs a reference, so it is missing in a baseline without a ``stated`` probability.

    >>> evidence = ChoiceEvidence()
    >>> for choice in [1, 1, 0]:
    ...     evidence.choice(choice)
    >>> evidence.probability
    0.625
    """

    def __init__(
        self,
        *,
        stated: float | None = None,
        alpha: float = 0.05,
        stable_width: float = 0.2,
        most_correlation: float = MOST_CORRELATION,
    ) -> None:
        super().__init__(alpha)
        limits = {"stated": stated, "stable_width": stable_width, "most_correlation": most_correlation}
        self._settings = ChoiceSettings.parse({"choice": "choice", **limits})
        self._steadiness = Steadiness(stated, most_correlation)
        self._baseline: tuple[float, int] | None = None
        self.posterior, self.trials = Beta.jeffreys(), 0
        # Compile now, and not while an animal waits.
        Steadiness(stated, most_correlation).update(np.ones(1))

    def choice(self, first_option: bool | int) -> None:
        self.posterior = self.posterior.update([first_option])
        self.trials += 1
        self._judge(self._steadiness.update(np.array([float(first_option)]))[0], self.trials)

    def begin_change(self) -> None:
        """Make the trials so far the baseline. The estimate, the trial count and the verdict restart."""
        self._baseline = self.probability, self.trials
        self.posterior, self.trials = Beta.jeffreys(), 0
        self._steadiness.begin_change()
        self._restart_verdict()

    @property
    def probability(self) -> float:
        return float(self.posterior.mean)

    @property
    def stable(self) -> bool | None:
        """False once a change is detected, and None while it is too soon to say."""
        return (
            False
            if self.detected
            else holds_steady(self.posterior, self.log10_e_value, self._settings) or None
        )

    @property
    def ndkl_nats(self) -> float:
        if self._baseline:
            return float(departure(self.posterior.mean, self.trials, *self._baseline))
        stated = self._settings.stated
        return float(stability(self.posterior.mean, self.trials, stated, self.alpha)) if stated else math.nan
