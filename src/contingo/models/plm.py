"""The parameter learning model of Madarasz, LeDoux & Johansen."""

from collections.abc import Sequence

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.common.errors import InputError
from contingo.models.graph_counts import Counts, count_observations, pool
from contingo.models.graph_model import Averaged, GraphModel, weigh
from contingo.models.model import Learned, parameter
from contingo.models.observations import Observations
from contingo.stats.graph_evidence import Causes, slow_rows

# Each takes milliseconds, and a fit needs it thousands of times.
MOST_SLOW_ROWS = 40


class PLM(GraphModel):
    """Every link exists, and has a Beta(a, b) prior on its weight. ``edge`` is that from context to cue.

    The prediction is the outcome's probability, given what is present and the posterior mean weights.
    """

    background_a: float = parameter(1.0, 0.05, 50, log=True)
    background_b: float = parameter(1.0, 0.05, 50, log=True)
    context_a: float = parameter(1.0, 0.05, 50, log=True)
    context_b: float = parameter(1.0, 0.05, 50, log=True)
    cue_a: float = parameter(1.0, 0.05, 50, log=True)
    cue_b: float = parameter(1.0, 0.05, 50, log=True)
    edge_a: float = parameter(1.0, 0.05, 50, log=True)
    edge_b: float = parameter(1.0, 0.05, 50, log=True)

    def null_prior(self) -> float | None:
        return None

    def learn(self, seen: Observations) -> Learned:
        counts = count_observations(seen, self.outside_bins)
        return self.report(seen, counts, self._averaged(counts))

    def answer(self, inputs: Sequence[Observations]) -> Floats:
        """A fit must weigh the graphs anew for every prior, so it weighs all animals in one pass."""
        pools, rows = self._pooled(inputs)
        return np.concatenate([self._averaged(counts).predictions for counts in pools])[rows]

    def check_fit(self, inputs: Sequence[Observations]) -> None:
        slow = sum(
            slow_rows(self._causes(counts), counts.patterns, counts.outcomes, counts.blanks)
            for counts in self._pooled(inputs)[0]
        )
        if slow > MOST_SLOW_ROWS:
            raise InputError(
                f"{slow:,} predictions need a slow integral, as cues that are reinforced together do, and a "
                f"fit of the priors takes {MOST_SLOW_ROWS}. Set free = [] for this model, or fit fewer "
                "trials."
            )

    def _pooled(self, inputs: Sequence[Observations]) -> tuple[list[Counts], Integers]:
        return inputs[0].once(
            "pools", lambda: pool([count_observations(seen, self.outside_bins) for seen in inputs])
        )

    def _causes(self, counts: Counts) -> Causes:
        a = np.where(counts.is_cue, self.cue_a, self.context_a)
        b = np.where(counts.is_cue, self.cue_b, self.context_b)
        a[0], b[0] = self.background_a, self.background_b
        return self.causes(counts, a, b, all_linked=self.null_prior() is None)

    def _averaged(self, counts: Counts) -> Averaged:
        weighed, p_null = weigh(counts, self._causes(counts), self.edge_a, self.edge_b), self.null_prior()
        if p_null is None:
            weighed = weighed._replace(edge=counts.is_cue.astype(float))
        edge_weight = (counts.cued + self.edge_a) / (counts.in_context + (self.edge_a + self.edge_b))
        return self.average(counts, weighed, p_null, edge_weight, both=True)
